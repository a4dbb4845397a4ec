#include "engine/copy/copy.h"

#include <algorithm>

#include "base/interrupt.h"
#include "engine/copy/formats.h"
#include "engine/inference.h"
#include "engine/statement_meter.h"
#include "exec/write/write_rows.h"
#include "expr/build.h"
#include "expr/evaluator.h"
#include "function/cast.h"
#include "io/confinement.h"
#include "io/paths.h"
#include "observe/write_meter.h"
#include "plan/bind/scope.h"

namespace rabbet {
namespace {

using Option = CopyOptions::Option;

std::string bind_path(const ast::Expr& syntax, const BindEnvironment& environment) {
  const Value path = evaluate_constant(bind_constant(syntax, environment));
  if (path.is_null() || !path.type().is_text())
    throw Error(ErrorKind::kBind, "the path to write to must be text").at(syntax.span);
  if (!scheme_of(path.as_text()).empty()) {
    throw Error(ErrorKind::kNotSupported, "COPY writes only to local files").at(syntax.span);
  }
  return path.as_text();
}

// What to write of a query's columns.
struct CopiedColumns {
  Layout written;
  std::vector<std::string> partition_keys;
};

// Makes `query` give the columns to write, and then the text of each partition key.
CopiedColumns select_columns(Query& query, const CopyFormat& format, CopyOptions& options,
                             const FunctionContext& functions) {
  Layout given = std::exchange(query.output, {});
  bind::make_names_unique(given);
  const Option* partition_by = options.take({"PARTITION_BY"});
  const std::vector<size_t> keys =
      partition_by != nullptr ? partition_by->positions(given) : std::vector<size_t>();
  const bool writes_keys = options.take_flag("WRITE_PARTITION_COLUMNS");
  if (partition_by != nullptr && keys.size() == given.size() && !writes_keys) {
    throw partition_by->error("leaves no column to write")
        .hint("WRITE_PARTITION_COLUMNS keeps them in the files too.");
  }
  const bool is_text = format.kind != CopyFormat::Kind::kParquet;
  const Option* dates = is_text ? options.take({"DATEFORMAT", "DATE_FORMAT"}) : nullptr;
  const Option* timestamps = is_text ? options.take({"TIMESTAMPFORMAT", "TIMESTAMP_FORMAT"}) : nullptr;

  Project project;
  const auto add = [&](const std::string& name, ExprPtr value) {
    query.output.push_back(query.columns.make(value->type, name));
    project.columns.push_back({query.output.back(), std::move(value)});
  };
  for (size_t i = 0; i < given.size(); ++i) {
    if (!writes_keys && std::ranges::count(keys, i) > 0) continue;
    const Type& type = given[i].type;
    const Option* pattern = type.is_timestamp() ? timestamps : type.id() == TypeId::kDate ? dates : nullptr;
    ExprPtr value = make_column(given[i]);
    if (pattern != nullptr)
      value = make_call("strftime", {value, make_constant(Value::text(pattern->text()))}, functions);
    add(given[i].name, std::move(value));
  }
  CopiedColumns columns = {query.output};
  for (const size_t key : keys) {
    add(columns.partition_keys.emplace_back(given[key].name),
        make_cast(make_column(given[key]), TypeId::kVarchar, functions));
  }
  query.root = make_plan(std::move(project), std::move(query.root));
  return columns;
}

std::string replace_all(std::string text, std::string_view mark, const std::string& replacement) {
  for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += replacement.size()) {
    text.replace(at, mark.size(), replacement);
  }
  return text;
}

// The name of each file in a folder, with {i} for its number.
std::string file_pattern(const CopyFormat& format, bool appends, CopyOptions& options,
                         const FunctionContext& functions) {
  const auto part_of_name = [](const Option& option) {
    std::string text = option.text();
    if (text.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
      option.refuse("a part of a file's name");
    return text;
  };
  std::string pattern = appends ? "{uuid}_{i}" : "data_{i}";
  if (const Option* given = options.take({"FILENAME_PATTERN"})) {
    pattern = part_of_name(*given);
    if (appends && pattern.find("{uuid}") == std::string::npos)
      given->refuse("a pattern with {uuid}, for APPEND");
    if (pattern.find("{i}") == std::string::npos && pattern.find("{uuid}") == std::string::npos)
      pattern += "{i}";
    if (pattern.find("{i}") == std::string::npos && options.take({"FILE_SIZE_BYTES"}) != nullptr)
      pattern += "_{i}";
  }
  const Option* given = options.take({"FILE_EXTENSION"});
  const std::string extension = given != nullptr ? part_of_name(*given) : format.extension();
  if (!extension.empty()) pattern += "." + extension;
  if (pattern.find("{uuid}") == std::string::npos) return pattern;
  return replace_all(pattern, "{uuid}", spell(evaluate_constant(make_call("uuid", {}, functions))));
}

// One file, or a folder of them.
struct Destination {
  FileDivision division;
  std::optional<ExistingFolder> folder;
};

Destination choose_destination(std::vector<std::string> partition_keys, const CopyFormat& format,
                               CopyOptions& options, const FunctionContext& functions) {
  FileDivision division = {std::move(partition_keys)};
  if (const Option* size = options.take({"FILE_SIZE_BYTES"})) division.file_bytes = size->bytes();
  const bool is_folder =
      options.take_flag("PER_THREAD_OUTPUT") || !division.partition_keys.empty() || division.file_bytes;

  const Option* mode = options.take({"OVERWRITE", "OVERWRITE_OR_IGNORE", "APPEND"});
  const bool appends = options.take_flag("APPEND");
  if (appends && !is_folder)
    throw mode->error("adds files to a folder, so it needs PARTITION_BY or PER_THREAD_OUTPUT");
  division.file_name = [pattern = file_pattern(format, appends, options, functions)](size_t number) {
    return replace_all(pattern, "{i}", std::to_string(number));
  };
  // Output always keeps its order and is always staged.
  options.take_flag("PRESERVE_ORDER");
  options.take_flag("USE_TMP_FILE");

  if (!is_folder) return {std::move(division)};
  if (mode == nullptr || !mode->flag()) return {std::move(division), ExistingFolder::kRefuse};
  return {std::move(division),
          options.take_flag("OVERWRITE") ? ExistingFolder::kReplace : ExistingFolder::kMerge};
}

}  // namespace

uint64_t copy_to(const ast::Copy& statement, const StatementContext& context) {
  const BindEnvironment& environment = context.environment();
  const std::string path = bind_path(*statement.path, environment);
  if (const ConfinementPtr confinement = context.session().confinement()) confinement->check_write(path);
  CopyOptions options(statement.options, environment);
  const CopyFormat format = CopyFormat::choose(path, options);
  Query query = bind_query(*statement.query, environment);
  CopiedColumns columns = select_columns(query, format, options, environment.functions);
  const OutputFormat configured = format.configure(columns.written, options, environment.functions);
  const auto [division, folder] =
      choose_destination(std::move(columns.partition_keys), format, options, environment.functions);
  options.refuse_the_rest(format.name);

  const auto running = context.start(std::move(query));
  // If the types of a text file prove wrong, the statement starts again. A stream would get its rows twice.
  if (is_local_stream(path)) await_settled_types(*running, context);
  const std::unique_ptr<Output> output =
      folder ? create_local_folder(path, *folder) : create_local_file(path);
  WriteContext writing = running->for_writing();
  if (context.meter() != nullptr) {
    writing.meter = &context.meter()->add_writer();
    writing.meter->pool = writing.pool;
  }
  const uint64_t rows = write_files(configured, division, *output, writing);
  if (!is_local_stream(path)) settle_types(context);
  check_interrupt();
  output->commit();
  return rows;
}

}  // namespace rabbet
