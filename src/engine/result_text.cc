// A result as the text that COPY would write.
#include "engine/result_state.h"
#include "exec/write/write_rows.h"
#include "format/csv/csv_writer.h"
#include "format/json/json_writer.h"
#include "plan/bind/scope.h"

namespace rabbet {
namespace {

class CallbackSink final : public ByteSink {
 public:
  explicit CallbackSink(const std::function<void(std::string_view)>& write) : write_(write) {}

 private:
  void append(std::span<const std::string_view> pieces) override {
    for (const std::string_view piece : pieces) {
      if (!piece.empty()) write_(piece);
    }
  }

  const std::function<void(std::string_view)>& write_;
};

TextLayout layout_of(TextFormat format, std::vector<Field> fields, const FunctionContext& context) {
  if (format == TextFormat::kCsv) return csv_layout(fields, {}, context);
  // Most parsers would keep only one of two members with the same key.
  Layout columns;
  for (const Field& field : fields) columns.push_back({.name = field.name});
  bind::make_names_unique(columns);
  for (size_t i = 0; i < fields.size(); ++i) fields[i].name = columns[i].name;
  return json_layout(fields, format == TextFormat::kJson, context);
}

}  // namespace

void Result::write_text(TextFormat format, const std::function<void(std::string_view)>& write) {
  if (state_->error) std::rethrow_exception(state_->error);
  if (!state_->query) return;
  as_errors([&] {
    const Pulse::Scope pulse(state_->pulse.get());
    WriteContext writing = state_->query->for_writing();
    writing.next_batch = [this] {
      const std::optional<RowBatch> rows = next();
      return rows ? std::optional(rows->data_->batch) : std::nullopt;
    };
    CallbackSink sink(write);
    stream_rows(text_format(layout_of(format, state_->fields, state_->functions)), sink, writing);
  });
}

}  // namespace rabbet
