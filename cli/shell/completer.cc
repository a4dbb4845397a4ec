#include "completer.h"

#include <set>

#include "../commands.h"
#include "../formats.h"
#include "../text.h"
#include "cursor_context.h"

namespace rabbet::cli {
namespace {

using Names = Lookups::Names;
using NameKind = Connection::NameKind;
using Wants = CursorContext::Wants;

// Each table whose columns are offered has to be opened.
constexpr size_t kMaxOpenedTables = 32;

// Gathers those of the words offered that start with what has been typed.
class Candidates {
 public:
  Candidates(CursorContext context, Lookups& lookups) : context_(std::move(context)), lookups_(lookups) {}

  Completions find() && {
    switch (context_.wants) {
      case Wants::kNothing: break;
      case Wants::kCommand: offer_for_command(); break;
      case Wants::kPath: offer_paths(context_.typed); break;
      case Wants::kStatement:
        offer_keywords({"ANALYZE", "COPY", "CREATE", "DESCRIBE", "DROP", "EXPLAIN", "FROM", "INSERT", "PIVOT",
                        "RESET", "SELECT", "SET", "SHOW", "SUMMARIZE", "UNPIVOT", "VALUES", "WITH"},
                       " ");
        break;
      case Wants::kKeyword:
        offer_keywords(keywords(), " ");
        offer_keywords(type_names(), "");
        break;
      case Wants::kSetting: offer_words(Settings::names(), ""); break;
      case Wants::kType: offer_keywords(type_names(), ""); break;
      case Wants::kTable:
        offer_names(context_.queries);
        offer_names(lookups_.names(NameKind::kTable));
        if (found_.empty()) offer_words(lookups_.names(NameKind::kTableFunction), "(");
        // As in DESCRIBE SELECT, or in extract(year FROM day).
        if (found_.empty()) offer_for_expression();
        break;
      case Wants::kColumn: offer_columns(); break;
      case Wants::kExpression: offer_for_expression(); break;
    }
    return {context_.begin, std::move(found_)};
  }

 private:
  void add(std::string label, std::string text) {
    if (context_.is_closed && (text.ends_with('"') || text.ends_with('\''))) text.pop_back();
    if (seen_.insert(text).second) found_.push_back({std::move(label), std::move(text)});
  }

  [[nodiscard]] bool matches(std::string_view word) const {
    return starts_ignoring_case(word, context_.typed);
  }

  void offer_words(const Names& words, const std::string& ending) {
    for (const std::string& word : words) {
      if (!context_.is_quoted && matches(word)) add(ending == "(" ? word + "()" : word, word + ending);
    }
  }

  // In the case that the user writes them in.
  void offer_keywords(Names words, const std::string& ending) {
    if (!context_.typed.empty() && context_.typed == lower_case(context_.typed)) {
      for (std::string& word : words) word = lower_case(word);
    }
    offer_words(words, ending);
  }

  void offer_names(const Names& names) {
    for (const std::string& name : names) {
      if (name.empty() || !matches(name)) continue;
      const std::string spelled = spell_name(name);
      add(name, context_.is_quoted && spelled == name ? in_quotes(name) : spelled);
    }
  }

  // Until the statement names a table, those of every table.
  void offer_columns() {
    Names tables = context_.tables.empty() ? lookups_.names(NameKind::kTable) : context_.tables;
    tables.resize(std::min(tables.size(), kMaxOpenedTables));
    offer_names(lookups_.columns(tables));
  }

  void offer_for_expression() {
    offer_columns();
    offer_names(context_.aliases);
    if (context_.typed.empty() && !found_.empty()) return;  // They would be lost among all the rest.
    Names functions = lookups_.names(NameKind::kFunction);
    std::erase_if(functions, [](const std::string& name) {
      return tokenize(name).front().kind == SqlToken::Kind::kSymbol;
    });
    offer_words(functions, "(");
    offer_keywords(keywords(), " ");
  }

  // In SQL they go in quotes, which stay open after a folder.
  void offer_paths(const std::string& typed) {
    const bool in_sql = context_.wants == Wants::kPath;
    const std::string folder = typed.substr(0, typed.rfind('/') + 1);
    const std::string start = typed.substr(folder.size());
    for (const std::string& name : lookups_.entries(folder.empty() ? "."
                                                    : in_sql       ? folder
                                                                   : expand_home(folder))) {
      if (!name.starts_with(start) || (name.starts_with('.') && start.empty())) continue;
      std::string text = in_sql ? spell_string(folder + name) : folder + name;
      if (in_sql && name.ends_with('/')) text.pop_back();
      add(name, std::move(text));
    }
  }

  void offer_for_command() {
    const std::string line = context_.typed;
    const size_t name_end = line.find(' ');
    if (name_end == std::string::npos) {
      for (const Command& command : commands()) {
        offer_words({std::string(command.name)}, command.argument.empty() ? "" : " ");
      }
      return;
    }
    const Command* command = find_command(line.substr(0, name_end));
    const size_t argument = std::min(line.find_first_not_of(" '\"", name_end), line.size());
    context_.begin += argument;
    context_.typed = line.substr(argument);
    switch (command == nullptr ? Command::Takes::kNothing : command->takes) {
      case Command::Takes::kNothing: break;
      case Command::Takes::kTable: offer_words(lookups_.names(NameKind::kTable), ""); break;
      case Command::Takes::kFile: offer_paths(context_.typed); break;
      case Command::Takes::kFormat:
        offer_words(Names(std::begin(kFormatNames), std::end(kFormatNames)), "");
        break;
      case Command::Takes::kSwitch: offer_words(Names{"on", "off"}, ""); break;
      case Command::Takes::kRowCount: offer_words({"off"}, ""); break;
    }
  }

  CursorContext context_;
  Lookups& lookups_;
  std::vector<Candidate> found_;
  std::set<std::string> seen_;
};

}  // namespace

Completions Completer::complete(std::string_view text, size_t cursor) {
  return Candidates(context_at(text, cursor), lookups_).find();
}

}  // namespace rabbet::cli
