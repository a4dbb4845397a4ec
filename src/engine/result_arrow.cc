// A result through Arrow's C interfaces.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "base/calendar.h"
#include "engine/result_state.h"
#include "function/temporal/time_zone.h"
#include "vector/arrow/export.h"

namespace rabbet {
namespace {

bool has_time_zone(const Field& field) {
  return field.type == TypeId::kTimestampTz || std::ranges::any_of(field.type.fields(), has_time_zone);
}

// Arrow takes a zone's name in its proper case, or an offset such as +05:30.
std::string arrow_zone(const std::string& setting) {
  const TimeZone zone = TimeZone::named(setting);
  std::string name(zone.name());
  if (name.find_first_of("+-") != 3) return name;
  const int64_t minutes = zone.offset_at(0) / (60 * kMicrosPerSecond);
  return fmt::format("{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                     std::abs(minutes) % 60);
}

// What lies behind an ArrowArrayStream, whose callbacks report failure by a number.
struct ArrowStream {
  Result result;
  std::exception_ptr error;
  const char* message = "";  // In `error`, since a copy could fail.

  static ArrowStream& of(ArrowArrayStream* stream) {
    return *static_cast<ArrowStream*>(stream->private_data);
  }

  template <typename Work>
  static int attempt(ArrowArrayStream* stream, const Work& work) noexcept {
    try {
      work(of(stream).result);
      return 0;
    } catch (const std::exception& error) {
      of(stream).error = std::current_exception();
      of(stream).message = error.what();
      return EIO;
    }
  }
};

}  // namespace

ArrowBatch RowBatch::to_arrow() const {
  if (data_->arrow) return ArrowBatch(data_->arrow);
  return as_errors(
      [&] { return ArrowBatch(std::make_shared<const ArrowBuffers>(ArrowBuffers::of(data_->batch))); });
}

size_t ArrowBatch::size() const { return buffers_->rows; }

void ArrowBatch::export_to(ArrowArray& out, ArrowIntervals intervals) const {
  as_errors([&] { export_arrow_buffers(*buffers_, intervals == ArrowIntervals::kDurations, out); });
}

void Result::prepare_arrow() {
  if (state_->query) state_->query->lay_out_for_arrow();
}

void Result::export_arrow_schema(ArrowSchema& out, ArrowIntervals intervals) const {
  as_errors([&] {
    const bool needs_zone = std::ranges::any_of(state_->fields, has_time_zone);
    export_arrow_fields(state_->fields, needs_zone ? arrow_zone(state_->functions.timezone) : "",
                        intervals == ArrowIntervals::kDurations, out);
  });
}

void Result::export_arrow_stream(ArrowArrayStream& out) && {
  prepare_arrow();
  out.private_data = as_errors([&] { return new ArrowStream{std::move(*this)}; });
  out.get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return ArrowStream::attempt(stream, [&](Result& result) { result.export_arrow_schema(*schema); });
  };
  out.get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
    return ArrowStream::attempt(stream, [&](Result& result) {
      *array = {};  // A released array marks the end.
      if (const auto batch = result.next()) batch->export_arrow(*array);
    });
  };
  out.get_last_error = [](ArrowArrayStream* stream) { return ArrowStream::of(stream).message; };
  out.release = [](ArrowArrayStream* stream) {
    delete &ArrowStream::of(stream);
    stream->release = nullptr;
  };
}

}  // namespace rabbet
