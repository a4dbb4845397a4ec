#include "objects.h"

#include <datetime.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <chrono>
#include <cstring>
#include <string>

#include "rabbet/error.h"

namespace rabbet::python {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;
// Of 0001-01-01 and 9999-12-31, where Python's calendar ends.
constexpr int64_t kFirstDay = -719'162;
constexpr int64_t kLastDay = 2'932'896;
constexpr const char* kDistantDate = "a date outside the years 1 to 9999";
constexpr size_t kRecentValues = 4096;

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

[[noreturn]] void refuse_value(const std::string& what) {
  throw Error(ErrorKind::kConversion, "Python cannot hold " + what)
      .hint("Cast the column to VARCHAR, or use arrow().");
}

// The remainder is never negative.
std::pair<int64_t, int64_t> divide(int64_t value, int64_t divisor) {
  const int64_t rest = value % divisor;
  return rest < 0 ? std::pair(value / divisor - 1, rest + divisor) : std::pair(value / divisor, rest);
}

struct Civil {
  int year, month, day;

  static Civil of(int64_t days) {
    if (days < kFirstDay || days > kLastDay) refuse_value(kDistantDate);
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
    return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
            static_cast<int>(static_cast<unsigned>(date.day()))};
  }
};

struct Clock {
  int hour, minute, second, micro;

  static Clock of(int64_t micros) {
    const auto seconds = static_cast<int>(micros / kMicrosPerSecond);
    return {seconds / 3600, seconds / 60 % 60, seconds % 60, static_cast<int>(micros % kMicrosPerSecond)};
  }
};

PyObject* make_time(int64_t micros) {
  const Clock clock = Clock::of(micros);
  return PyTime_FromTime(clock.hour, clock.minute, clock.second, clock.micro);
}

PyObject* make_timedelta(int64_t length) {
  const auto [days, micros] = divide(length, kMicrosPerDay);
  return PyDelta_FromDSU(days, micros / kMicrosPerSecond, micros % kMicrosPerSecond);
}

}  // namespace

struct ObjectMaker::Range {
  const ArrowArray& array;
  size_t first;
  size_t count;

  // `make` gives a new reference for a row that is not NULL.
  template <typename Make>
  [[nodiscard]] std::vector<nb::object> each_row(const Make& make) const {
    std::vector<nb::object> objects(count);
    const void* valid = array.buffers[0];
    for (size_t i = 0; i < count; ++i) {
      objects[i] = valid == nullptr || bit_at(valid, first + i) ? checked(make(first + i)) : nb::none();
    }
    return objects;
  }

  template <typename T, typename Make>
  [[nodiscard]] std::vector<nb::object> each(const Make& make) const {
    return each_row([&, values = static_cast<const char*>(array.buffers[1])](size_t row) {
      T value;
      std::memcpy(&value, values + row * sizeof(T), sizeof(T));
      return make(value);
    });
  }

  [[nodiscard]] const int32_t* offsets() const { return static_cast<const int32_t*>(array.buffers[1]); }
  [[nodiscard]] std::string_view bytes(size_t row) const {
    return {static_cast<const char*>(array.buffers[2]) + offsets()[row],
            static_cast<size_t>(offsets()[row + 1] - offsets()[row])};
  }
};

ObjectMaker::ObjectMaker(const ArrowSchema& schema) : schema_(&schema), format_(schema.format) {
  children_.reserve(schema.n_children);
  for (int64_t i = 0; i < schema.n_children; ++i) children_.emplace_back(*schema.children[i]);
  if (format_.starts_with('t') && PyDateTimeAPI == nullptr) {
    PyDateTime_IMPORT;
    if (PyDateTimeAPI == nullptr) throw nb::python_error();
  }
  // Of the decimals, only a HUGEINT has metadata.
  if (format_.starts_with('d') && schema.metadata == nullptr)
    helper_ = nb::module_::import_("decimal").attr("Decimal");
  if (format_.starts_with('w')) helper_ = nb::module_::import_("uuid").attr("UUID");
  if (format_.starts_with("tsu:") && format_ != "tsu:") {
    helper_ = nb::module_::import_("rabbet._values").attr("time_zone")(format_.substr(4).data());
  }
}

std::vector<nb::object> ObjectMaker::make(const ArrowArray& array, size_t first, size_t count) {
  const Range range{array, first, count};
  switch (format_[0]) {
    case 'n': return {count, nb::none()};
    case 'b':
      return range.each_row([&](size_t row) { return PyBool_FromLong(bit_at(array.buffers[1], row)); });
    case 'c': return range.each<int8_t>(PyLong_FromLong);
    case 's': return range.each<int16_t>(PyLong_FromLong);
    case 'i': return range.each<int32_t>(PyLong_FromLong);
    case 'l': return range.each<int64_t>(PyLong_FromLongLong);
    case 'C': return range.each<uint8_t>(PyLong_FromLong);
    case 'S': return range.each<uint16_t>(PyLong_FromLong);
    case 'I': return range.each<uint32_t>(PyLong_FromLongLong);
    case 'L': return range.each<uint64_t>(PyLong_FromUnsignedLongLong);
    case 'f': return range.each<float>(PyFloat_FromDouble);
    case 'g': return range.each<double>(PyFloat_FromDouble);
    case 'd': return make_decimals(range);
    case 'u': return make_texts(range);
    case 'z':
      return range.each_row([&](size_t row) {
        return PyBytes_FromStringAndSize(range.bytes(row).data(), range.bytes(row).size());
      });
    case 'w':
      return range.each<std::array<char, 16>>([&](const std::array<char, 16>& bytes) {
        return helper_(nb::none(), nb::bytes(bytes.data(), bytes.size())).release().ptr();
      });
    case '+': return format_ == "+s" ? make_structs(range) : make_lists(range);
    default: break;
  }
  if (format_ == "tdD") return make_dates(range);
  if (format_ == "ttu") return range.each<int64_t>(make_time);
  return format_ == "tDu" ? range.each<int64_t>(make_timedelta) : make_timestamps(range);
}

std::vector<nb::object> ObjectMaker::make_texts(const Range& range) {
  constexpr size_t kFewRows = 256;
  const auto decode = [](std::string_view text) {
    return PyUnicode_DecodeUTF8(text.data(), text.size(), nullptr);
  };
  const bool repeats = searches_ < 4 * kRecentValues || finds_ > searches_ / 4;
  if (range.count < kFewRows || !repeats)
    return range.each_row([&](size_t row) { return decode(range.bytes(row)); });
  recent_.resize(kRecentValues);
  searches_ += range.count;
  return range.each_row([&](size_t row) {
    const std::string_view text = range.bytes(row);
    nb::object& recent = recent_[std::hash<std::string_view>()(text) % kRecentValues];
    PyObject* known = recent.ptr();
    if (known != nullptr && PyUnicode_IS_ASCII(known) &&
        text ==
            std::string_view(static_cast<const char*>(PyUnicode_DATA(known)), PyUnicode_GET_LENGTH(known))) {
      ++finds_;
    } else {
      recent = checked(decode(text));
    }
    return recent.inc_ref().ptr();
  });
}

// The infinities become Python's first and last days.
std::vector<nb::object> ObjectMaker::make_dates(const Range& range) {
  const size_t slots = std::min(std::bit_ceil(8 * range.count), kRecentValues);
  if (slots > recent_.size()) {
    recent_.resize(slots);
    recent_days_.resize(slots);
  }
  return range.each<int32_t>([&](int32_t days) {
    const size_t slot = static_cast<uint32_t>(days) & (recent_.size() - 1);
    if (!recent_[slot].is_valid() || recent_days_[slot] != days) {
      const Civil date = Civil::of(days == INT32_MAX ? kLastDay : days == -INT32_MAX ? kFirstDay : days);
      recent_[slot] = checked(PyDate_FromDate(date.year, date.month, date.day));
      recent_days_[slot] = days;
    }
    return recent_[slot].inc_ref().ptr();
  });
}

std::vector<nb::object> ObjectMaker::make_timestamps(const Range& range) {
  const char unit = format_[2];
  const int64_t per_second = unit == 's'   ? 1
                             : unit == 'm' ? 1000
                             : unit == 'u' ? kMicrosPerSecond
                                           : 1000 * kMicrosPerSecond;
  PyObject* zone = helper_.is_valid() ? helper_.ptr() : Py_None;
  const bool is_local = zone != Py_None && zone != PyDateTime_TimeZone_UTC;
  const nb::object from_utc = is_local ? nb::object(helper_.attr("fromutc")) : nb::none();
  return range.each<int64_t>([&](int64_t ticks) {
    auto [days, micros] = divide(ticks, 86'400 * per_second);
    micros = unit == 'n' ? micros / 1000 : unit == 'u' ? micros : micros * (kMicrosPerSecond / per_second);
    const bool is_infinite = ticks == INT64_MAX || ticks == -INT64_MAX;
    const Civil date = Civil::of(!is_infinite ? days : ticks > 0 ? kLastDay : kFirstDay);
    const Clock clock = Clock::of(!is_infinite ? micros : ticks > 0 ? kMicrosPerDay - 1 : 0);
    nb::object made = checked(PyDateTimeAPI->DateTime_FromDateAndTime(
        date.year, date.month, date.day, clock.hour, clock.minute, clock.second, clock.micro,
        is_local && is_infinite ? PyDateTime_TimeZone_UTC : zone, PyDateTimeAPI->DateTimeType));
    if (!is_local || is_infinite) return made.release().ptr();
    PyObject* local = PyObject_CallOneArg(from_utc.ptr(), made.ptr());
    if (local == nullptr && PyErr_ExceptionMatches(PyExc_OverflowError) != 0) {
      PyErr_Clear();
      refuse_value(kDistantDate);
    }
    return local;
  });
}

// Decimal's constructor is exact whatever the context, which its arithmetic is not.
std::vector<nb::object> ObjectMaker::make_decimals(const Range& range) {
  const std::string exponent = "E-" + std::string(format_.substr(format_.find(',') + 1));
  return range.each<__int128>([&](__int128 units) {
    const auto narrow = static_cast<int64_t>(units);
    if (!helper_.is_valid() && narrow == units) return PyLong_FromLongLong(narrow);
    char digits[64] = {};
    char* end = (narrow == units ? std::to_chars(digits, digits + 48, narrow)
                                 : std::to_chars(digits, digits + 48, units))
                    .ptr;
    if (!helper_.is_valid()) return PyLong_FromString(digits, nullptr, 10);
    end = std::ranges::copy(exponent, end).out;
    return PyObject_CallOneArg(helper_.ptr(), nb::str(digits, end - digits).ptr());
  });
}

// A map is a dict, unless its keys are nested and so cannot be hashed: then it is a list of pairs.
std::vector<nb::object> ObjectMaker::make_lists(const Range& range) {
  const int32_t* offsets = range.offsets();
  const size_t begin = offsets[range.first];
  const size_t count = offsets[range.first + range.count] - begin;
  const bool is_map = format_ == "+m";
  const bool is_dict = is_map && children_[0].children_[0].children_.empty();
  const ArrowArray& child = *range.array.children[0];
  std::vector<nb::object> elements =
      is_map ? children_[0].make_tuples(child, begin, count) : children_[0].make(child, begin, count);
  return range.each_row([&](size_t row) {
    const Py_ssize_t size = offsets[row + 1] - offsets[row];
    nb::object list = checked(PyList_New(size));
    for (Py_ssize_t i = 0; i < size; ++i)
      PyList_SET_ITEM(list.ptr(), i, elements[offsets[row] - begin + i].release().ptr());
    if (!is_dict) return list.release().ptr();
    nb::object dict = checked(PyObject_CallOneArg(reinterpret_cast<PyObject*>(&PyDict_Type), list.ptr()));
    if (PyDict_Size(dict.ptr()) != size) refuse_value("a map with keys that it takes to be equal");
    return dict.release().ptr();
  });
}

// A struct is a dict, unless its fields have no names in SQL. Only then has it metadata.
std::vector<nb::object> ObjectMaker::make_structs(const Range& range) {
  std::vector<nb::object> tuples = make_tuples(range.array, range.first, range.count);
  std::vector<nb::str> names;
  names.reserve(children_.size());
  for (const ObjectMaker& child : children_) names.emplace_back(child.schema_->name);
  return range.each_row([&](size_t row) {
    nb::object& tuple = tuples[row - range.first];
    if (schema_->metadata != nullptr) return tuple.release().ptr();
    nb::dict fields;
    for (size_t i = 0; i < names.size(); ++i) fields[names[i]] = nb::handle(PyTuple_GET_ITEM(tuple.ptr(), i));
    return fields.release().ptr();
  });
}

std::vector<nb::object> ObjectMaker::make_tuples(const ArrowArray& array, size_t first, size_t count) {
  std::vector<std::vector<nb::object>> fields;
  fields.reserve(children_.size());
  for (size_t i = 0; i < children_.size(); ++i) {
    // What lies under a NULL struct may be anything, even a value that Python cannot hold.
    const bool has_nulls = array.null_count > 0;
    fields.push_back(!has_nulls ? children_[i].make(*array.children[i], first, count)
                                : Range{array, first, count}.each_row([&](size_t row) {
                                    return children_[i].make(*array.children[i], row, 1)[0].release().ptr();
                                  }));
  }
  const bool is_flat =
      std::ranges::all_of(children_, [](const ObjectMaker& child) { return child.children_.empty(); });
  std::vector<nb::object> tuples(count);
  for (size_t row = 0; row < count; ++row) {
    PyObject* tuple = (tuples[row] = checked(PyTuple_New(fields.size()))).ptr();
    for (size_t i = 0; i < fields.size(); ++i) PyTuple_SET_ITEM(tuple, i, fields[i][row].release().ptr());
    // It can be in no cycle, which the collector would otherwise visit a million tuples to find out.
    if (is_flat) PyObject_GC_UnTrack(tuple);
  }
  return tuples;
}

}  // namespace rabbet::python
