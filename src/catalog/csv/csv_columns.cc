#include "catalog/csv/csv_columns.h"

#include <algorithm>

#include "base/ascii.h"
#include "format/text/columns.h"
#include "vector/names.h"

namespace rabbet {
namespace {

// "Unit Price ($)" becomes "unit_price".
std::string normalized(std::string_view name) {
  std::string result;
  bool after_gap = false;
  for (const char c : name) {
    const bool is_kept = is_letter(c) || is_digit(c) || c == '_' || static_cast<unsigned char>(c) > 127;
    if (is_kept && (result.empty() ? is_digit(c) : after_gap)) result += '_';
    if (is_kept) result += to_lower(c);
    after_gap = !is_kept;
  }
  return result;
}

std::vector<Field> name_columns(std::vector<std::string> names, const CsvOptions& options,
                                const std::string& path) {
  if (names.empty()) names.resize(options.names.size());
  if (options.names.size() > names.size()) {
    throw Error(ErrorKind::kBind, "there are " + std::to_string(options.names.size()) + " names for the " +
                                      std::to_string(names.size()) + " columns of " + quote(path));
  }
  std::vector<Field> fields;
  for (const std::string& name : names) {
    const size_t place = fields.size();
    fields.push_back({place < options.names.size() ? options.names[place]
                      : options.normalize_names    ? normalized(name)
                                                   : name,
                      TypeId::kVarchar});
  }
  make_names_distinct(fields);
  return fields;
}

Spelling::Commas commas_between(char delimiter) {
  if (delimiter == ',') return Spelling::Commas::kThousands;
  return delimiter == ';' ? Spelling::Commas::kDecimal : Spelling::Commas::kUnsure;
}

}  // namespace

CsvColumns::CsvColumns(CsvOptions options, FunctionContext functions, std::vector<csv::FileLayout> layouts,
                       std::span<const std::vector<Marks>> marks, FileSet& files)
    : options_(std::move(options)), functions_(std::move(functions)) {
  for (size_t file = 0; file < files.size(); ++file) {
    shapes_.push_back(layouts[file].shape);
    stored_.push_back(name_columns(std::move(layouts[file].names), options_, files.path(file)));
    options_.spelling.commas =
        std::max(options_.spelling.commas, commas_between(shapes_.back().dialect.delimiter));
  }
  mixes_dialects_ = std::ranges::any_of(shapes_, [&](const csv::RowShape& shape) {
    return shape.columns > 1 && commas_between(shape.dialect.delimiter) != options_.spelling.commas;
  });
  // A table has a column, even if its files are empty.
  if (std::ranges::all_of(stored_, &std::vector<Field>::empty))
    stored_.front() = name_columns({""}, options_, files.path(0));
  files.unite(stored_);

  const size_t columns = files.schema().size();
  is_stored_.resize(columns);
  marks_.resize(columns);
  for (size_t file = 0; file < files.size(); ++file) {
    for (size_t column = 0; column < columns; ++column) {
      const std::optional<size_t> position = files.position(file, column);
      if (position) is_stored_[column] = true;
      if (position && *position < marks[file].size()) marks_[column] |= marks[file][*position];
    }
  }
  declare_types(files);
}

void CsvColumns::declare_types(const FileSet& files) {
  std::vector<std::string> names;
  declared_.resize(files.schema().size());
  for (size_t column = 0; column < declared_.size(); ++column) {
    names.push_back(is_stored_[column] ? files.schema()[column].name : "");
    if (is_stored_[column] && options_.all_varchar) declared_[column] = TypeId::kVarchar;
  }
  for (size_t i = 0; i < options_.types.size(); ++i) {
    const std::string& name = options_.types[i].name;
    const size_t column = name.empty() ? i : std::ranges::find_if(names, [&](const std::string& each) {
                                               return equals_ignoring_case(each, name);
                                             }) - names.begin();
    if (column >= names.size() || !is_stored_[column]) {
      const std::string which = name.empty() ? std::to_string(i + 1) : quote(name);
      throw Error(ErrorKind::kBind, "a type is given for column " + which + ", which " +
                                        quote(files.path(0)) + " does not have")
          .hint(suggest_closest(name, names));
    }
    declared_[column] = options_.types[i].type;
  }
}

CsvColumns::Guess CsvColumns::guess() const {
  Guess guess;
  {
    const std::scoped_lock lock(mutex_);
    guess.marks = marks_;
  }
  Marks custom = 0;
  for (size_t column = 0; column < guess.marks.size(); ++column) {
    if (!is_inferred(column)) guess.marks[column] = mark::kText;
    custom |= custom_of(guess.marks[column]);
  }
  for (const Marks marks : guess.marks) {
    Reading& reading = guess.readings.emplace_back(choose_reading(marks, options_.spelling, custom));
    // The decimal commas of one file do not say what 1,234 means in a file of another dialect.
    if (mixes_dialects_ && reading.decimal == ',' && options_.spelling.decimal == 0 &&
        (marks & (mark::kPointOrThousands | mark::kCommaOrThousands)) != 0) {
      reading.doubt = Reading::Doubt::kDecimalMark;
    }
  }
  return guess;
}

void CsvColumns::note(size_t column, Marks marks) {
  const std::scoped_lock lock(mutex_);
  marks_[column] |= marks;
}

void CsvColumns::apply(const Guess& guess, FileSet& files) const {
  std::vector<std::vector<Field>> stored = stored_;
  for (size_t column = 0; column < declared_.size(); ++column) {
    const Type type = declared_[column].value_or(type_of(guess.readings[column]));
    for (size_t file = 0; file < files.size(); ++file) {
      if (const auto position = files.position(file, column)) stored[file][*position].type = type;
    }
  }
  files.unite(stored);
}

}  // namespace rabbet
