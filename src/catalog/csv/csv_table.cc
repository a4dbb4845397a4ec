#include "catalog/csv/csv_table.h"

#include <algorithm>
#include <unordered_set>

#include "base/ascii.h"
#include "catalog/csv/csv_parser.h"
#include "format/csv/separators.h"
#include "format/csv/totals.h"
#include "format/text/columns.h"

namespace rabbet {
namespace {

class CsvInspector final : public TextInspector {
 public:
  CsvInspector(const CsvOptions& options, size_t files) : layouts(files), marks(files), options_(options) {}

  [[nodiscard]] bool is_enough_to_sniff(std::string_view head) const override {
    return csv::is_enough_to_sniff(head, options_.givens);
  }

  Findings sniff(size_t file, const TextChunk& head) override {
    const std::string limit = "max_line_size, " + describe_bytes(options_.text.max_record_bytes);
    const std::string too_long_cause = "the row is longer than " + limit;
    // Such a head has stopped growing at the limit, and what looks like its last line is only a part.
    const bool is_cut_short = !head.is_last && !is_enough_to_sniff(head.text());
    if (is_cut_short && head.text().find_first_of("\r\n") == std::string_view::npos)
      throw TextFault{head.offset, too_long_cause};
    const csv::FileLayout& layout = layouts[file] = csv::sniff(head, options_.givens, options_.spelling);
    if (is_cut_short && layout.begin == head.offset + head.bytes.size()) {
      throw TextFault{head.offset, "the header and the lines above it are longer than " + limit};
    }
    const auto cut = [dialect = layout.shape.dialect](std::string_view text) {
      return csv::find_last_line_end(text, dialect);
    };
    const TextFault too_long = {
        0, too_long_cause,
        "A quote may be left open. If quotes are plain text in this file, set quote = ''."};
    return {{layout.begin, cut, too_long}, !layout.has_quoted_line_breaks};
  }

  // Malformed rows are for the scan to report, if the query gets that far.
  size_t observe(size_t file, const TextChunk& chunk, bool is_guess) override {
    csv::RowReader rows(options_.rows);
    rows.load(chunk, layouts[file].shape, csv::OnMalformed::kSkipAll);
    if (is_guess && (rows.malformed_rows() > 0 || rows.findings().has_strays)) return 0;
    if (options_.skip_totals == true) rows.drop(csv::find_rows_named_total(rows));
    if (chunk.is_last && !options_.skip_totals &&
        csv::ends_with_totals(rows, layouts[file].shape.columns, options_.spelling)) {
      throw TextFault{rows.offset_of(rows.size() - 1, 0), "the last row holds the totals of the others",
                      "skip_totals = true leaves it out, and skip_totals = false keeps it.",
                      ErrorKind::kInvalidInput};
    }
    marks[file].resize(layouts[file].shape.columns);
    for (size_t i = 0; i < marks[file].size(); ++i) {
      if ((marks[file][i] & mark::kText) == 0)
        observe_cells(rows.cells(i), options_.spelling, marks[file][i]);
    }
    return rows.size();
  }

  std::vector<csv::FileLayout> layouts;
  std::vector<std::vector<Marks>> marks;

 private:
  const CsvOptions& options_;
};

size_t count_shared_names(const csv::FileLayout& a, const csv::FileLayout& b) {
  std::unordered_set<std::string> names;
  for (const std::string& name : b.names) names.insert(to_lower(name));
  return std::ranges::count_if(a.names,
                               [&](const std::string& name) { return names.contains(to_lower(name)); });
}

// Spark writes no headers, and the first row of one of its files may hold only words and NULLs. Says whether
// the other files show such lines to be rows. Throws if they leave it in doubt.
bool assumed_headers_are_rows(std::span<const csv::FileLayout> layouts, const FileSet& files) {
  using Header = csv::FileLayout::Header;
  const auto first = std::ranges::find(layouts, Header::kAssumed, &csv::FileLayout::header);
  if (first == layouts.end() || std::ranges::count(layouts, Header::kEvident, &csv::FileLayout::header) > 0)
    return false;
  const size_t width = first->shape.cells;
  if (std::ranges::any_of(layouts, [&](const csv::FileLayout& layout) {
        return layout.header == Header::kNone && !layout.names.empty() && layout.shape.cells == width;
      })) {
    return true;
  }
  const auto unlike = std::find_if(first, layouts.end(), [&](const csv::FileLayout& layout) {
    return layout.header == Header::kAssumed && layout.shape.cells == width && layout.names != first->names &&
           2 * count_shared_names(*first, layout) <= first->names.size();
  });
  if (unlike == layouts.end()) return false;
  throw Error(ErrorKind::kInvalidInput, "the first lines of " + quote(files.path(first - layouts.begin())) +
                                            " and " + quote(files.path(unlike - layouts.begin())) +
                                            " differ, so they could be rows or headers")
      .hint("Say which, with the option header = false or header = true of read_csv.");
}

class CsvTable final : public TextTable {
 public:
  static std::shared_ptr<const CsvTable> make(FileSet files, std::shared_ptr<TextCorpus> corpus,
                                              std::shared_ptr<CsvColumns> knowledge) {
    CsvColumns::Guess guess = knowledge->guess();
    knowledge->apply(guess, files);
    return std::make_shared<CsvTable>(std::move(files), std::move(corpus), std::move(knowledge),
                                      std::move(guess));
  }

  CsvTable(FileSet files, std::shared_ptr<TextCorpus> corpus, std::shared_ptr<CsvColumns> knowledge,
           CsvColumns::Guess guess)
      : TextTable(std::move(files), std::move(corpus)),
        knowledge_(std::move(knowledge)),
        guess_(std::move(guess)) {}

  [[nodiscard]] std::unique_ptr<ChunkParser> parser(std::vector<size_t> columns,
                                                    ParsePurpose purpose) const override {
    return make_csv_parser(*this, *knowledge_, guess_, std::move(columns), purpose);
  }

  [[nodiscard]] TablePtr revised() const override {
    return knowledge_->guess().readings == guess_.readings ? nullptr : make(files(), corpus(), knowledge_);
  }

 private:
  [[nodiscard]] bool may_widen(size_t column) const override {
    return guess_.readings[column].type != TypeId::kVarchar;
  }

  std::shared_ptr<CsvColumns> knowledge_;
  CsvColumns::Guess guess_;
};

}  // namespace

FileTablePtr open_csv_table(FileSet files, std::span<const TableArgument> options,
                            const FileContext& context) {
  OptionReader reader("read_csv", options);
  CsvOptions csv_options = read_csv_options(reader);
  return find_or_open(files, reader, context, [&] {
    CsvInspector inspector(csv_options, files.size());
    auto corpus = std::make_shared<TextCorpus>(files, *context.workers, csv_options.text, inspector);
    if (!csv_options.givens.header && assumed_headers_are_rows(inspector.layouts, files)) {
      csv_options.givens.header = false;
      inspector.marks.assign(files.size(), {});
      corpus = std::make_shared<TextCorpus>(files, *context.workers, csv_options.text, inspector);
    }
    auto knowledge = std::make_shared<CsvColumns>(csv_options, FunctionContext{context.timezone},
                                                  std::move(inspector.layouts), inspector.marks, files);
    return CsvTable::make(std::move(files), std::move(corpus), std::move(knowledge));
  });
}

}  // namespace rabbet
