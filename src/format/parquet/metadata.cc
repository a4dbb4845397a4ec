// The numbers in the switches are the field ids of parquet.thrift.
#include "format/parquet/metadata.h"

#include <algorithm>

#include "base/limits.h"
#include "rabbet/error.h"

namespace rabbet::parquet {
namespace {

using Kind = Annotation::Kind;
using Unit = Annotation::Unit;

Annotation from_converted_type(uint32_t converted) {
  switch (converted) {
    case 0:
    case 4: return {.kind = Kind::kString};
    case 1:
    case 2: return {.kind = Kind::kMap};
    case 3: return {.kind = Kind::kList};
    case 5: return {.kind = Kind::kDecimal};
    case 6: return {.kind = Kind::kDate};
    case 7: return {.kind = Kind::kTime, .unit = Unit::kMillis};
    case 8: return {.kind = Kind::kTime};
    case 9: return {.kind = Kind::kTimestamp, .unit = Unit::kMillis};
    case 10: return {.kind = Kind::kTimestamp};
    case 19: return {.kind = Kind::kJson};
    case 21: return {.kind = Kind::kInterval};
    default: break;
  }
  // UINT_8 to UINT_64, then INT_8 to INT_64.
  if (converted < 11 || converted > 18) return {};
  return {.kind = Kind::kInteger, .is_signed = converted >= 15, .bits = 8U << (converted - 11) % 4};
}

Kind kind_of_logical_type(int32_t id) {
  switch (id) {
    case 1:
    case 4: return Kind::kString;
    case 2: return Kind::kMap;
    case 3: return Kind::kList;
    case 5: return Kind::kDecimal;
    case 6: return Kind::kDate;
    case 7: return Kind::kTime;
    case 8: return Kind::kTimestamp;
    case 10: return Kind::kInteger;
    case 12: return Kind::kJson;
    case 11: return Kind::kNull;
    case 14: return Kind::kUuid;
    case 15: return Kind::kFloat16;
    default: return Kind::kUnknown;
  }
}

void parse_type_parameter(ThriftReader& in, ThriftField field, Annotation& type) {
  const bool is_temporal = type.kind == Kind::kTime || type.kind == Kind::kTimestamp;
  if (type.kind == Kind::kDecimal && field.id <= 2) {
    (field.id == 1 ? type.scale : type.precision) = in.integer(field);
  } else if (is_temporal && field.id == 1) {
    type.is_utc = in.boolean(field);
  } else if (is_temporal && field.id == 2) {
    in.enter(field);
    type.unit = static_cast<Unit>(in.choice());
    if (type.unit < Unit::kMillis || type.unit > Unit::kNanos) type.kind = Kind::kUnknown;
  } else if (type.kind == Kind::kInteger && field.id == 1) {
    type.bits = in.natural(field);
  } else if (type.kind == Kind::kInteger && field.id == 2) {
    type.is_signed = in.boolean(field);
  } else {
    in.skip(field);
  }
}

Annotation parse_logical_type(ThriftReader& in) {
  Annotation type;
  for (ThriftField member; in.next(member);) {
    type.kind = kind_of_logical_type(member.id);
    in.enter(member);
    for (ThriftField field; in.next(field);) parse_type_parameter(in, field, type);
  }
  return type;
}

SchemaElement parse_schema_element(ThriftReader& in) {
  SchemaElement element;
  Annotation logical;
  int64_t scale = 0;
  int64_t precision = 0;
  for (ThriftField field; in.next(field);) {
    switch (field.id) {
      case 1: element.storage = static_cast<Storage>(in.natural(field)); break;
      case 2: element.fixed_bytes = in.integer(field); break;
      case 3: element.repetition = static_cast<Repetition>(in.integer(field)); break;
      case 4: element.name = in.binary(field); break;
      case 5: element.children = in.natural(field); break;
      case 6: element.annotation = from_converted_type(static_cast<uint32_t>(in.integer(field))); break;
      case 7: scale = in.integer(field); break;
      case 8: precision = in.integer(field); break;
      case 10:
        in.enter(field);
        logical = parse_logical_type(in);
        break;
      default: in.skip(field);
    }
  }
  element.annotation.scale = scale;
  element.annotation.precision = precision;
  if (logical.kind > Kind::kUnknown || element.annotation.kind == Kind::kNone) element.annotation = logical;
  return element;
}

void parse_row_group(ThriftReader& in, Footer& footer) {
  RowGroup group = {.first_chunk = footer.chunk_positions.size()};
  for (ThriftField field; in.next(field);) {
    if (field.id == 1) {
      for (size_t left = in.struct_list(field); left > 0 && !in.failed(); --left) {
        footer.chunk_positions.push_back(static_cast<uint32_t>(in.position()));
        in.skip_struct();
      }
    } else if (field.id == 3) {
      group.rows = in.natural(field);
    } else {
      in.skip(field);
    }
  }
  group.chunks = footer.chunk_positions.size() - group.first_chunk;
  if (group.chunks == 0 && !in.failed()) fail_corrupt("a row group has no columns");
  footer.row_groups.push_back(group);
}

// A writer that falls back from codes lists the encoding that it falls back to.
bool lists_only_codes(ThriftReader& in, ThriftField list) {
  bool has_codes = false;
  bool has_values = false;
  ThriftField element;
  for (size_t left = in.list(list, element); left > 0; --left) {
    const auto encoding = static_cast<PageEncoding>(in.integer(element));
    has_codes |= holds_codes(encoding);
    has_values |=
        !holds_codes(encoding) && encoding != PageEncoding::kRle && encoding != PageEncoding::kBitPacked;
  }
  return has_codes && !has_values;
}

// The counts of pages by kind say more, since they tell a plain dictionary from plain data.
bool counts_only_codes(ThriftReader& in, ThriftField list) {
  bool has_codes = false;
  bool has_values = false;
  for (size_t left = in.struct_list(list); left > 0; --left) {
    bool is_data = true;
    bool is_coded = false;
    for (ThriftField field; in.next(field);) {
      switch (field.id) {
        case 1: is_data = static_cast<PageType>(in.integer(field)) != PageType::kDictionary; break;
        case 2: is_coded = holds_codes(static_cast<PageEncoding>(in.integer(field))); break;
        default: in.skip(field);
      }
    }
    (is_coded ? has_codes : has_values) |= is_data;
  }
  return has_codes && !has_values;
}

void parse_column_metadata(ThriftReader& in, ColumnChunk& chunk) {
  int64_t data_offset = 0;
  int64_t dictionary_offset = 0;
  for (ThriftField field; in.next(field);) {
    switch (field.id) {
      case 2: chunk.is_all_coded = lists_only_codes(in, field); break;
      case 4: chunk.codec = static_cast<Codec>(in.natural(field)); break;
      case 5: chunk.values = in.integer(field); break;
      case 6: chunk.uncompressed_bytes = std::max<int64_t>(in.integer(field), 0); break;
      case 7: chunk.bytes.size = in.integer(field); break;
      case 9: data_offset = in.integer(field); break;
      case 11: dictionary_offset = in.integer(field); break;
      case 12:
        in.enter(field);
        chunk.statistics = parse_statistics(in);
        break;
      case 13: chunk.is_all_coded = counts_only_codes(in, field); break;
      case 14: chunk.bloom_filter_offset = static_cast<uint64_t>(in.any_integer(field)); break;
      default: in.skip(field);
    }
  }
  // Some writers give 0 for a page that is absent.
  const bool dictionary_first =
      dictionary_offset > 0 && (dictionary_offset < data_offset || data_offset == 0);
  chunk.bytes.offset = dictionary_first ? dictionary_offset : data_offset;
  chunk.has_metadata = true;
}

void note_statistics(ThriftReader& in, ThriftField field, PageHeader& header) {
  if (field.type == ThriftType::kStruct) header.statistics_position = in.position();
  in.skip(field);
}

// The header of a dictionary page is a prefix of that of a version 1 data page, but for a flag.
void parse_v1_header(ThriftReader& in, PageHeader& header, bool has_levels) {
  for (ThriftField field; in.next(field);) {
    switch (has_levels || field.id <= 2 ? field.id : 0) {
      case 1: header.values = in.natural(field); break;
      case 2: header.encoding = static_cast<PageEncoding>(in.natural(field)); break;
      case 3: header.definition_encoding = static_cast<PageEncoding>(in.natural(field)); break;
      case 4: header.repetition_encoding = static_cast<PageEncoding>(in.natural(field)); break;
      case 5: note_statistics(in, field, header); break;
      default: in.skip(field);
    }
  }
}

void parse_v2_header(ThriftReader& in, PageHeader& header) {
  for (ThriftField field; in.next(field);) {
    switch (field.id) {
      case 1: header.values = in.natural(field); break;
      case 4: header.encoding = static_cast<PageEncoding>(in.natural(field)); break;
      case 5: header.definition_bytes = in.natural(field); break;
      case 6: header.repetition_bytes = in.natural(field); break;
      case 7: header.is_compressed = in.boolean(field); break;
      case 8: note_statistics(in, field, header); break;
      default: in.skip(field);
    }
  }
}

}  // namespace

Footer parse_footer(ThriftReader& in) {
  constexpr int32_t kTypeDefinedOrder = 1;
  // With the groups around it. An element can be one byte here, and takes far more in memory.
  constexpr size_t kElementsPerColumn = 4;
  Footer footer;
  const auto for_each_struct = [&](ThriftField list, const auto& parse) {
    for (size_t left = in.struct_list(list); left > 0 && !in.failed(); --left) parse();
  };
  for (ThriftField field; in.next(field);) {
    switch (field.id) {
      case 2:
        for_each_struct(field, [&] {
          footer.schema.push_back(parse_schema_element(in));
          check_column_count(footer.schema.size() / kElementsPerColumn, "it");
        });
        break;
      case 4: for_each_struct(field, [&] { parse_row_group(in, footer); }); break;
      case 6: footer.created_by = in.binary(field); break;
      case 7:
        for_each_struct(field, [&] { footer.has_known_order.push_back(in.choice() == kTypeDefinedOrder); });
        break;
      case 8: footer.encrypted = true; [[fallthrough]];
      default: in.skip(field);
    }
  }
  return footer;
}

ColumnChunk parse_column_chunk(ThriftReader& in) {
  ColumnChunk chunk;
  for (ThriftField field; in.next(field);) {
    switch (field.id) {
      case 1: chunk.in_other_file = !in.binary(field).empty(); break;
      case 3:
        in.enter(field);
        parse_column_metadata(in, chunk);
        break;
      case 4: chunk.offset_index.offset = in.any_integer(field); break;
      case 5: chunk.offset_index.size = in.any_integer(field); break;
      case 6: chunk.column_index.offset = in.any_integer(field); break;
      case 7: chunk.column_index.size = in.any_integer(field); break;
      default: in.skip(field);
    }
  }
  return chunk;
}

ChunkStatistics parse_statistics(ThriftReader& in) {
  ChunkStatistics statistics;
  for (ThriftField field; in.next(field);) {
    switch (field.id) {
      case 1: statistics.signed_max = in.binary(field); break;
      case 2: statistics.signed_min = in.binary(field); break;
      case 3: statistics.null_count = in.integer(field); break;
      case 5: statistics.max = in.binary(field); break;
      case 6: statistics.min = in.binary(field); break;
      case 7: statistics.max_is_exact = in.boolean(field); break;
      case 8: statistics.min_is_exact = in.boolean(field); break;
      default: in.skip(field);
    }
  }
  return statistics;
}

PageHeader parse_page_header(ThriftReader& in) {
  PageHeader header;
  for (ThriftField field; in.next(field);) {
    switch (field.id) {
      case 1: header.type = static_cast<PageType>(in.natural(field)); break;
      case 2: header.uncompressed_bytes = in.natural(field); break;
      case 3: header.compressed_bytes = in.natural(field); break;
      case 4: header.checksum = static_cast<uint32_t>(in.integer(field)); break;
      case 5:
      case 7:
        in.enter(field);
        parse_v1_header(in, header, field.id == 5);
        break;
      case 8:
        in.enter(field);
        parse_v2_header(in, header);
        break;
      default: in.skip(field);
    }
  }
  return header;
}

void fail_corrupt(std::string what) { throw Error(ErrorKind::kCorruptFile, std::move(what)); }

}  // namespace rabbet::parquet
