// Python's values as parameters. rabbet/_values.py reduces all but the commonest types to those or to a Cell.
#include "bindings.h"
#include "rabbet/error.h"

namespace rabbet::python {
namespace {

constexpr int kMaxDepth = 100;

std::string text_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

__int128 wide_integer(nb::handle number) {
  int overflow = 0;
  const int64_t high = PyLong_AsLongLongAndOverflow((number >> nb::int_(64)).ptr(), &overflow);
  if (overflow != 0) throw Error(ErrorKind::kOutOfRange, "a parameter holds a number of more than 128 bits");
  return static_cast<__int128>(static_cast<unsigned __int128>(high) << 64 |
                               PyLong_AsUnsignedLongLongMask(number.ptr()));
}

Cell to_cell(nb::handle value, int depth);

// A dict is a struct if it can be one.
Cell dict_cell(nb::handle value, int depth) {
  Cell::Map map;
  bool has_names = true;
  for (const nb::handle item : nb::list(value.attr("items")())) {
    has_names = has_names && PyUnicode_Check(nb::object(item[0]).ptr());
    map.keys.push_back(to_cell(item[0], depth + 1));
    map.values.push_back(to_cell(item[1], depth + 1));
  }
  if (!has_names || map.keys.empty()) return {std::move(map)};
  Cell::Struct fields{.values = std::move(map.values)};
  for (const Cell& key : map.keys) fields.names.push_back(key.as<std::string>());
  return {std::move(fields)};
}

Cell to_cell(nb::handle value, int depth) {
  if (depth > kMaxDepth) throw Error(ErrorKind::kInvalidInput, "a parameter is nested more than 100 deep");
  PyObject* object = value.ptr();
  if (value.is_none()) return {};
  if (PyBool_Check(object)) return {object == Py_True};
  if (PyLong_Check(object)) {
    int overflow = 0;
    const int64_t number = PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow == 0 ? Cell{number} : Cell{Cell::Decimal{wide_integer(value)}};
  }
  if (PyFloat_Check(object)) return {PyFloat_AS_DOUBLE(object)};
  if (PyUnicode_Check(object)) return {text_of(value)};
  if (PyBytes_Check(object))
    return {Cell::Blob{std::string(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object))}};
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
    Cell::List list;
    for (const nb::handle element : value) list.push_back(to_cell(element, depth + 1));
    return {std::move(list)};
  }
  if (PyDict_Check(object)) return dict_cell(value, depth);
  if (nb::isinstance<Cell>(value)) return nb::cast<Cell>(value);
  return to_cell(nb::module_::import_("rabbet._values").attr("plain")(value), depth + 1);
}

}  // namespace

Parameters to_parameters(nb::handle given) {
  Parameters parameters;
  if (PyDict_Check(given.ptr())) {
    for (const nb::handle item : nb::list(given.attr("items")())) {
      parameters.named.emplace(text_of(nb::str(nb::object(item[0]))), to_cell(item[1], 0));
    }
  } else if (!given.is_none()) {
    for (const nb::handle value : given) parameters.positional.push_back(to_cell(value, 0));
  }
  return parameters;
}

void bind_cells(nb::module_& module) {
  nb::class_<Cell>(module, "Cell")
      .def_static("decimal", [](const nb::int_& units,
                                int scale) { return Cell{Cell::Decimal{wide_integer(units), scale}}; })
      .def_static("date", [](int32_t days) { return Cell{Cell::Date{days}}; })
      .def_static("time", [](int64_t micros) { return Cell{Cell::Time{micros}}; })
      .def_static("timestamp",
                  [](int64_t ticks, int64_t per_second, bool is_instant) {
                    return Cell{Cell::Timestamp{ticks, per_second, is_instant}};
                  })
      .def_static("interval", [](int32_t months, int32_t days,
                                 int64_t micros) { return Cell{Cell::Interval{months, days, micros}}; })
      .def_static("uuid", [](const nb::str& text) { return Cell{Cell::Uuid{text_of(text)}}; });
}

}  // namespace rabbet::python
