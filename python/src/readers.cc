// The ways in which Python takes a result's rows: as tuples, as whole columns, and through Arrow.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>

#include "bindings.h"
#include "objects.h"
#include "rabbet/snapshot.h"
#include "rows.h"

namespace rabbet::python {
namespace {

constexpr ArrowIntervals kAsDurations = ArrowIntervals::kDurations;

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void append(nb::list& list, const std::vector<nb::object>& objects) {
  for (const nb::object& object : objects) {
    if (PyList_Append(list.ptr(), object.ptr()) != 0) throw nb::python_error();
  }
}

// A place among the rows, from which it gives tuples.
class TupleReader {
 public:
  explicit TupleReader(std::shared_ptr<Rows> rows)
      : rows_(std::move(rows)), schema_(rows_->schema(kAsDurations)), maker_(schema_) {}
  TupleReader(const TupleReader&) = delete;
  TupleReader& operator=(const TupleReader&) = delete;

  // A call that fails leaves the place as it was. So does one that keeps the rows.
  nb::list fetch(std::optional<size_t> limit, bool keep) {
    if (is_in_use_) refuse_use("the result is already being read");
    is_in_use_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> leaving(&is_in_use_, [](bool* flag) { *flag = false; });
    Place place = place_;
    nb::list tuples;
    for (size_t wanted = limit.value_or(SIZE_MAX);
         wanted > 0 && (place.has_rows() || advance(place, keep));) {
      constexpr size_t kRowsInCache = 512;
      const size_t count =
          std::min({wanted, kRowsInCache, static_cast<size_t>(place.array->length) - place.row});
      append(tuples, maker_.make_tuples(*place.array, place.row, count));
      place.row += count;
      wanted -= count;
      check_signals();
    }
    if (!keep) place_ = std::move(place);
    return tuples;
  }

 private:
  struct Place {
    size_t next_batch = 0;
    std::shared_ptr<Owned<ArrowArray>> array;
    size_t row = 0;

    [[nodiscard]] bool has_rows() const { return array && row < static_cast<size_t>(array->length); }
  };

  bool advance(Place& place, bool keep) {
    const std::optional<ArrowBatch> batch = rows_->batch(place.next_batch, keep);
    if (!batch) return false;
    place = {place.next_batch + 1, std::make_shared<Owned<ArrowArray>>()};
    batch->export_to(*place.array, kAsDurations);
    return true;
  }

  std::shared_ptr<Rows> rows_;
  Owned<ArrowSchema> schema_;
  ObjectMaker maker_;
  Place place_;
  bool is_in_use_ = false;
};

// All rows, to be taken a column at a time.
class ColumnReader {
 public:
  explicit ColumnReader(Rows& rows) : schema_(rows.schema(kAsDurations)) {
    for (const ArrowBatch& batch : rows.all()) {
      batch.export_to(arrays_.emplace_back(), kAsDurations);
      size_ += batch.size();
    }
  }

  ColumnReader(const ColumnReader&) = delete;
  ColumnReader& operator=(const ColumnReader&) = delete;

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] const char* format(size_t column) const { return schema_of(column).format; }

  [[nodiscard]] nb::list objects(size_t column) const {
    ObjectMaker maker(schema_of(column));
    nb::list list;
    for (const ArrowArray& array : arrays_) {
      append(list, maker.make(*array.children[column], 0, array.length));
      check_signals();
    }
    return list;
  }

  // A byte for each row that is 1 where it is NULL, or None if none is.
  [[nodiscard]] nb::object nulls(size_t column) const {
    const auto has_nulls = [&](const ArrowArray& array) { return array.children[column]->null_count > 0; };
    if (*format(column) == 'n' || std::ranges::none_of(arrays_, has_nulls)) return nb::none();
    nb::bytearray mask(nullptr, size_);
    auto* out = static_cast<uint8_t*>(mask.data());
    for (const ArrowArray& array : arrays_) {
      unpack(array.children[column]->buffers[0], array.length, /*flip=*/1, out);
      out += array.length;
    }
    return std::move(mask);
  }

  // Fills a buffer that has an item for each row, from a column of fixed width. Decimals go to 64 bits, and
  // the answer says whether they all fitted.
  [[nodiscard]] bool copy(size_t column, nb::handle target) const {
    const nb::object view = nb::steal(PyMemoryView_FromObject(target.ptr()));
    if (!view.is_valid()) throw nb::python_error();
    const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
    const char kind = *format(column);
    const size_t width = width_of(format(column));
    if (buffer.readonly != 0 || PyBuffer_IsContiguous(&buffer, 'C') == 0 ||
        static_cast<size_t>(buffer.len) != size_ * width) {
      throw nb::value_error("the buffer does not suit the column");
    }
    const InLibrary without_gil;
    auto* out = static_cast<uint8_t*>(buffer.buf);
    bool fits = true;
    for (const ArrowArray& batch : arrays_) {
      const ArrowArray& array = *batch.children[column];
      if (kind == 'b') {
        unpack(array.buffers[1], array.length, /*flip=*/0, out);
      } else if (kind == 'd') {
        fits &= narrow(array, reinterpret_cast<int64_t*>(out));
      } else {
        std::memcpy(out, array.buffers[1], array.length * width);
      }
      out += array.length * width;
    }
    return fits;
  }

 private:
  static size_t width_of(std::string_view format) {
    const auto starts_with_any = [&](std::string_view letters) {
      return letters.find(format[0]) != letters.npos;
    };
    if (starts_with_any("iIf") || format == "tdD") return 4;
    if (starts_with_any("lLgdt")) return 8;
    if (!starts_with_any("bcCsS")) throw nb::value_error("the column has no fixed width");
    return starts_with_any("sS") ? 2 : 1;
  }

  // No bits stand for all ones.
  static void unpack(const void* bits, size_t count, uint8_t flip, uint8_t* out) {
    for (size_t row = 0; row < count; ++row)
      out[row] = static_cast<uint8_t>(bits == nullptr || bit_at(bits, row)) ^ flip;
  }

  static bool narrow(const ArrowArray& array, int64_t* out) {
    const auto* halves = static_cast<const int64_t*>(array.buffers[1]);
    const void* valid = array.buffers[0];
    bool fits = true;
    for (int64_t row = 0, rows = array.length; row < rows; ++row) {
      const bool is_valid = valid == nullptr || bit_at(valid, row);
      out[row] = is_valid ? halves[2 * row] : 0;
      fits &= !is_valid || halves[2 * row + 1] == halves[2 * row] >> 63;
    }
    return fits;
  }

  [[nodiscard]] const ArrowSchema& schema_of(size_t column) const {
    if (column >= static_cast<size_t>(schema_.n_children)) throw nb::index_error("there is no such column");
    return *schema_.children[column];
  }

  Owned<ArrowSchema> schema_;
  std::vector<Owned<ArrowArray>> arrays_;
  size_t size_ = 0;
};

nb::list describe(const RowsHandle& self) {
  nb::list columns;
  for (const ResultColumn& column : self.rows->columns()) {
    columns.append(nb::make_tuple(column.name, column.type, column.is_numeric));
  }
  return columns;
}

std::optional<std::pair<std::string, std::string>> profile(const RowsHandle& self) {
  const std::shared_ptr<const Snapshot> snapshot = self.rows->snapshot();
  return snapshot ? std::optional(std::pair(to_json(*snapshot), to_html(*snapshot))) : std::nullopt;
}

// Of the zones that are only an offset, Polars has those of whole hours.
void drop_odd_offsets(ArrowSchema& schema) {
  const std::string_view format = schema.format;
  if ((format.starts_with("tsu:+") || format.starts_with("tsu:-")) && !format.ends_with(":00")) {
    schema.format = "tsu:UTC";
  }
  for (int64_t i = 0; i < schema.n_children; ++i) drop_odd_offsets(*schema.children[i]);
}

void rename_columns(ArrowSchema& schema, const std::vector<std::string>& names) {
  struct Owner {
    std::vector<std::string> names;
    Owned<ArrowSchema> original;
  };
  auto owner = std::make_unique<Owner>(names);
  for (int64_t i = 0; i < schema.n_children; ++i) schema.children[i]->name = owner->names.at(i).c_str();
  static_cast<ArrowSchema&>(owner->original) = schema;
  schema.private_data = owner.release();
  schema.release = [](ArrowSchema* node) {
    delete static_cast<Owner*>(node->private_data);
    node->release = nullptr;
  };
}

nb::capsule polars_stream(const RowsHandle& self, std::vector<std::string> names) {
  return to_capsule(Rows::stream(self.rows, kAsDurations, [names = std::move(names)](ArrowSchema& schema) {
    drop_odd_offsets(schema);
    rename_columns(schema, names);
  }));
}

}  // namespace

void bind_rows(nb::module_& module) {
  using Self = const RowsHandle&;
  nb::class_<RowsHandle>(module, "Rows")
      .def("columns", describe)
      .def("inserted_rows", [](Self self) { return self.rows->inserted_rows(); })
      .def("total_rows", [](Self self) { return self.rows->total_rows(); })
      .def("profile", profile)
      .def("preview", [](Self self) { return self.rows->preview(); })
      .def("keep_all", [](Self self) { self.rows->all(); })
      .def("close", [](Self self) { self.rows->close(); })
      .def("schema", [](Self self) { return to_capsule(self.rows->schema(ArrowIntervals::kMonthDayNano)); })
      .def("stream",
           [](Self self) { return to_capsule(Rows::stream(self.rows, ArrowIntervals::kMonthDayNano)); })
      .def("polars_stream", polars_stream)
      .def("tuple_reader", [](Self self) { return new TupleReader(self.rows); })
      .def("column_reader", [](Self self) { return new ColumnReader(*self.rows); });
  nb::class_<TupleReader>(module, "TupleReader")
      .def("fetch", &TupleReader::fetch, nb::arg().none(), nb::arg());
  nb::class_<ColumnReader>(module, "ColumnReader")
      .def("__len__", &ColumnReader::size)
      .def("format", &ColumnReader::format)
      .def("objects", &ColumnReader::objects)
      .def("nulls", &ColumnReader::nulls)
      .def("copy", &ColumnReader::copy);
}

}  // namespace rabbet::python
