// Python's data as tables. rabbet/_sources.py chooses the way for each kind of object.
#include <nanobind/stl/string.h>

#include <stdexcept>
#include <vector>

#include "bindings.h"
#include "call.h"
#include "capsule.h"

namespace rabbet::python {
namespace {

// Another library's stream, which may run Python code.
struct ForeignStream {
  Owned<ArrowArrayStream> stream;

  void get_schema(ArrowSchema& out) { check(stream.get_schema(&stream, &out)); }
  void get_next(ArrowArray& out) {
    outlast_exit([&] { check(stream.get_next(&stream, &out)); });
  }

  void check(int status) {
    if (status == 0) return;
    const char* cause = stream.get_last_error(&stream);
    throw std::runtime_error(cause != nullptr ? cause : "no cause given");
  }
};

ForeignStream stream_of(nb::handle source) {
  const nb::object capsule = source.attr("__arrow_c_stream__")();
  auto* stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
  if (stream == nullptr) throw nb::python_error();
  if (stream->release == nullptr)
    throw Error(ErrorKind::kInvalidInput, "an Arrow stream has already been released");
  ForeignStream taken;
  std::swap<ArrowArrayStream>(taken.stream, *stream);
  return taken;
}

Owned<ArrowSchema> schema_of(nb::handle source) {
  Owned<ArrowSchema> schema;
  stream_of(source).get_schema(schema);
  return schema;
}

void open_stream(nb::handle source, ArrowArrayStream& out) {
  Owned<ArrowArrayStream> stream = make_stream(stream_of(source));
  out = std::exchange<ArrowArrayStream>(stream, {});
}

void register_stream(const LinkHandle& self, std::string name, nb::handle source, bool on_demand) {
  self.link->check();
  Owned<ArrowArrayStream> stream;
  open_stream(source, stream);
  const ArrowReading reading = on_demand ? ArrowReading::kOnDemand : ArrowReading::kAtOnce;
  call(nullptr, {}, [&] { self.link->connection.register_arrow(std::move(name), stream, reading); });
}

// Each of `columns` is a name, a stream that has the column's type, and a function that gives one of its
// values.
void register_columns(const LinkHandle& self, std::string name, uint64_t rows, const nb::list& columns) {
  self.link->check();
  std::vector<Owned<ArrowSchema>> schemas;
  schemas.reserve(columns.size());
  std::vector<ArrowColumnSource> sources;
  for (const nb::handle column : columns) {
    auto column_name = nb::cast<std::string>(column[0]);
    auto load = [what = "converting column \"" + column_name + "\"",
                 function = share(column[2])](ArrowArrayStream& out) {
      call_back(what, [&] { open_stream(nb::handle(function.get())(), out); });
    };
    sources.push_back({std::move(column_name), &schemas.emplace_back(schema_of(column[1])), std::move(load)});
  }
  call(nullptr, {}, [&] { self.link->connection.register_arrow(std::move(name), rows, std::move(sources)); });
}

// `open` takes the positions of some columns, and gives a stream of them.
void register_scans(const LinkHandle& self, std::string name, nb::handle empty, nb::object open) {
  self.link->check();
  const Owned<ArrowSchema> schema = schema_of(empty);
  ArrowScanSource source{.schema = &schema};
  source.open = [what = "scanning \"" + name + "\"", function = share(std::move(open))](
                    std::span<const size_t> columns, ArrowArrayStream& out) {
    call_back(what, [&] {
      nb::list positions;
      for (const size_t column : columns) positions.append(column);
      open_stream(nb::handle(function.get())(positions), out);
    });
  };
  call(nullptr, {}, [&] { self.link->connection.register_arrow(std::move(name), std::move(source)); });
}

// An Arrow array without children over Python's buffers, so that NumPy's data needs no other library.
class Array {
 public:
  // Each of `buffers` is None or has the buffer protocol. They are trusted to suit the format and the rows.
  Array(std::string format, int64_t rows, const nb::list& buffers, nb::object owner, const Array* dictionary)
      : data_(std::make_shared<Data>(std::move(format), rows)) {
    nb::list kept;
    kept.append(std::move(owner));
    for (const nb::handle buffer : buffers) {
      const nb::object view =
          buffer.is_none() ? nb::none() : nb::steal(PyMemoryView_FromObject(buffer.ptr()));
      if (!view.is_valid()) throw nb::python_error();
      data_->buffers.push_back(view.is_none() ? nullptr : PyMemoryView_GET_BUFFER(view.ptr())->buf);
      kept.append(view);
    }
    data_->kept = share(std::move(kept));
    if (dictionary != nullptr) data_->dictionary = dictionary->data_;
  }

  // `spell` gives a str or None for each value that is neither.
  static Array of_text(const nb::list& values, const nb::callable& spell) {
    Array array;
    Data& data = *(array.data_ = std::make_shared<Data>("U", static_cast<int64_t>(values.size())));
    data.validity.resize(data.rows / 8 + 1);
    data.offsets.reserve(data.rows + 1);
    data.offsets.push_back(0);
    for (int64_t row = 0; row < data.rows; ++row) {
      nb::object value = nb::borrow(PyList_GetItem(values.ptr(), row));
      if (!value.is_valid()) throw nb::python_error();
      if (!value.is_none() && !PyUnicode_Check(value.ptr())) value = spell(value);
      if (!value.is_none()) {
        Py_ssize_t size = 0;
        const char* text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
        if (text == nullptr) throw nb::python_error();
        data.text.append(text, size);
        data.validity[row / 8] |= 1 << (row % 8);
      }
      data.offsets.push_back(static_cast<int64_t>(data.text.size()));
    }
    data.buffers = {data.validity.data(), data.offsets.data(), data.text.data()};
    return array;
  }

  void get_schema(ArrowSchema& out) const { export_node(data_, out); }
  void get_next(ArrowArray& out) {
    if (!std::exchange(is_given_, true)) export_node(data_, out);
  }

 private:
  struct Data {
    std::string format;
    int64_t rows = 0;
    std::vector<const void*> buffers;
    std::shared_ptr<Data> dictionary;
    SharedObject kept;
    // The buffers of text.
    std::vector<uint8_t> validity;
    std::vector<int64_t> offsets;
    std::string text;
  };

  Array() = default;

  template <typename Node>
  static void export_node(const std::shared_ptr<Data>& data, Node& out) {
    struct Holder {
      std::shared_ptr<Data> data;
      Owned<Node> dictionary;
    };
    auto holder = std::make_unique<Holder>(data);
    if (data->dictionary) export_node<Node>(data->dictionary, holder->dictionary);
    if constexpr (std::is_same_v<Node, ArrowSchema>) {
      out = {.format = data->format.c_str(), .name = "", .flags = ARROW_FLAG_NULLABLE};
    } else {
      out = {.length = data->rows,
             .null_count = -1,
             .n_buffers = std::ssize(data->buffers),
             .buffers = data->buffers.data()};
    }
    out.dictionary = data->dictionary ? &holder->dictionary : nullptr;
    out.private_data = holder.release();
    out.release = [](Node* node) {
      delete static_cast<Holder*>(node->private_data);
      node->release = nullptr;
    };
  }

  std::shared_ptr<Data> data_;
  bool is_given_ = false;
};

}  // namespace

void bind_sources(nb::module_& module, nb::class_<LinkHandle>& link) {
  link.def("register_stream", register_stream)
      .def("register_columns", register_columns)
      .def("register_scans", register_scans);
  nb::class_<Array>(module, "Array")
      .def(nb::init<std::string, int64_t, const nb::list&, nb::object, const Array*>(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg().none(), nb::arg().none())
      .def_static("of_text", Array::of_text)
      .def("__arrow_c_stream__", [](const Array& self) { return to_capsule(make_stream(self)); });
}

}  // namespace rabbet::python
