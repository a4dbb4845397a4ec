#include "catalog/statistics/file_profile.h"

#include <simdutf.h>

#include <unordered_map>

#include "catalog/statistics/packed_values.h"
#include "catalog/statistics/record.h"

namespace rabbet {
namespace {

std::string label_of(const Field& field) { return field.name + '\0' + field.type.name(); }

template <typename Figures, typename Put>
void put_columns(RecordWriter& out, const std::vector<std::optional<Figures>>& columns,
                 std::span<const Field> schema, const Put& put) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i]) continue;
    RecordWriter block;
    put(block, *columns[i]);
    out.put_text(label_of(schema[i]));
    out.put_text(block.content());
  }
}

template <typename Figures, typename Take>
std::vector<std::optional<Figures>> take_columns(RecordReader& in, std::span<const Field> schema,
                                                 const Take& take) {
  std::unordered_map<std::string, size_t> positions;
  for (size_t i = 0; i < schema.size(); ++i) positions.emplace(label_of(schema[i]), i);
  std::vector<std::optional<Figures>> columns(schema.size());
  while (!in.at_end()) {
    const auto position = positions.find(std::string(in.take_text()));
    RecordReader block(in.take_text());
    if (position != positions.end()) columns[position->second] = take(block, schema[position->second].type);
  }
  return columns;
}

void put_weighted(RecordWriter& out, const Vector& values, std::span<const double> weights) {
  out.put_text(pack_values(values));
  out.put_array(weights);
}

// A checksum shows that a record is whole, not that its figures make sense. So each is checked as it is
// taken.
constexpr uint64_t kMaxRows = uint64_t{1} << 53;

template <typename T>
T within(T value, T most) {
  RecordReader::require(value >= 0 && value <= most);
  return value;
}

Vector take_values(RecordReader& in, const Type& type) {
  RecordReader::require(!type.is_nested() && type.id() != TypeId::kNull);
  Vector values = unpack_values(type, in.take_text());
  if (values.size() > 0 && is_integer(values.physical()))
    RecordReader::require(type.range().contains(values.range()));
  for (size_t i = 0; i < values.size(); ++i) {
    if (values.physical() == Physical::kBool) within<uint8_t>(values.data_buffer().as<uint8_t>()[i], 1);
    if (type.is_text()) {
      const std::string_view text = values.data<StringView>()[i].view();
      RecordReader::require(simdutf::validate_utf8(text.data(), text.size()));
    }
  }
  return values;
}

void take_weighted(RecordReader& in, const Type& type, Vector& values, std::vector<double>& weights) {
  values = take_values(in, type);
  weights = in.take_array<double>();
  RecordReader::require(values.size() == weights.size());
  for (const double weight : weights) within<double>(weight, kMaxRows);
}

}  // namespace

std::string encode_profile(const FileProfile& profile, std::span<const Field> schema) {
  RecordWriter record;
  record.put(profile.rows);
  put_columns(record, profile.columns, schema, [](RecordWriter& out, const ColumnProfile& column) {
    out.put(column.nulls);
    out.put_array<uint32_t>(column.sketch);
    if (!column.summary) return;
    put_weighted(out, column.summary->values, column.summary->weights);
    out.put(column.summary->blur);
  });
  return seal_record(record.content());
}

FileProfile decode_profile(std::string_view record, std::span<const Field> schema) {
  const std::string content = unseal_record(record);
  RecordReader reader(content);
  FileProfile profile{.rows = within(reader.take<uint64_t>(), kMaxRows)};
  profile.columns = take_columns<ColumnProfile>(reader, schema, [&](RecordReader& in, const Type& type) {
    ColumnProfile column{.nulls = within(in.take<uint64_t>(), profile.rows),
                         .sketch = in.take_array<uint32_t>()};
    if (in.at_end()) return column;
    ValueSummary& summary = column.summary.emplace();
    take_weighted(in, type, summary.values, summary.weights);
    summary.blur = within<double>(in.take<double>(), kMaxRows);
    return column;
  });
  return profile;
}

std::string encode_analysis(const TableAnalysis& analysis, std::span<const Field> schema) {
  RecordWriter record;
  record.put(analysis.rows);
  record.put(analysis.time_micros);
  record.put_array<uint64_t>(analysis.files);
  put_columns(record, analysis.columns, schema, [](RecordWriter& out, const ColumnAnalysis& column) {
    out.put(column.nulls);
    out.put(column.distinct);
    if (!column.distribution) return;
    put_weighted(out, column.distribution->top_values, column.distribution->top_shares);
    out.put_text(pack_values(column.distribution->bounds));
  });
  return seal_record(record.content());
}

TableAnalysis decode_analysis(std::string_view record, std::span<const Field> schema) {
  const std::string content = unseal_record(record);
  RecordReader reader(content);
  TableAnalysis analysis{.rows = within(reader.take<uint64_t>(), kMaxRows),
                         .time_micros = reader.take<int64_t>(),
                         .files = reader.take_array<uint64_t>()};
  analysis.columns = take_columns<ColumnAnalysis>(reader, schema, [&](RecordReader& in, const Type& type) {
    ColumnAnalysis column{.nulls = within(in.take<uint64_t>(), analysis.rows),
                          .distinct = within<double>(in.take<double>(), analysis.rows)};
    if (in.at_end()) return column;
    Distribution& distribution = column.distribution.emplace();
    take_weighted(in, type, distribution.top_values, distribution.top_shares);
    distribution.bounds = take_values(in, type);
    return column;
  });
  return analysis;
}

}  // namespace rabbet
