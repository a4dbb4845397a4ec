// The name and spelling of each setting.
#include "rabbet/settings.h"

#include <algorithm>
#include <span>

#include "base/ascii.h"
#include "base/error.h"
#include "engine/option_text.h"
#include "function/cast.h"

namespace rabbet {
namespace {

constexpr size_t kMaxPartitions = 4096;
constexpr size_t kMaxBatchRows = 65536;

struct Report {
  std::string_view name;
  bool Instrumentation::* is_on;
};

constexpr Report kReports[] = {{"operators", &Instrumentation::operators},
                               {"group_predicate", &Instrumentation::group_predicate},
                               {"io", &Instrumentation::io}};

std::string spell_reports(const Instrumentation& chosen) {
  std::string names;
  for (const auto& [name, is_on] : kReports) {
    if (chosen.*is_on) names.append(names.empty() ? "" : ",").append(name);
  }
  return names.empty() ? "off" : names;
}

// The text given for a setting.
struct Input : OptionText {
  [[nodiscard]] Settings::Choice choice() const {
    if (is("auto")) return Settings::Choice::kAuto;
    return flag("auto, on or off") ? Settings::Choice::kOn : Settings::Choice::kOff;
  }

  [[nodiscard]] Instrumentation reports() const {
    Instrumentation chosen;
    if (is("off")) return chosen;
    for (size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
      end = std::min(text.find(',', begin), text.size());
      const std::string word = to_lower(trim_spaces(text.substr(begin, end - begin)));
      const auto* report = std::ranges::find(kReports, word, &Report::name);
      if (report == std::end(kReports))
        refuse("operators, group_predicate or io, separated by commas, or off");
      chosen.*report->is_on = true;
    }
    return chosen;
  }

  [[nodiscard]] std::string time_zone() const {
    const FunctionContext context{.timezone = std::string(text)};
    try {
      spell(Value::integer(TypeId::kTimestampTz, 0), context);
    } catch (const Error&) {
      refuse("the name of a time zone, such as UTC or Europe/Paris");
    }
    return context.timezone;
  }
};

struct Definition {
  std::string_view name;
  void (*set)(Settings&, const Input&);
  std::string (*get)(const Settings&);
};

constexpr Definition kDefinitions[] = {
    {"threads",
     [](Settings& settings, const Input& input) { settings.threads = input.count(1, Settings::kMaxThreads); },
     [](const Settings& settings) { return std::to_string(settings.threads); }},
    {"memory_limit",
     [](Settings& settings, const Input& input) { settings.memory_limit_bytes = input.bytes(); },
     [](const Settings& settings) { return std::to_string(settings.memory_limit_bytes) + "B"; }},
    {"temp_directory", [](Settings& settings, const Input& input) { settings.temp_directory = input.text; },
     [](const Settings& settings) { return settings.temp_directory; }},
    {"timezone", [](Settings& settings, const Input& input) { settings.timezone = input.time_zone(); },
     [](const Settings& settings) { return settings.timezone; }},
    {"integer_division",
     [](Settings& settings, const Input& input) { settings.integer_division = input.flag(); },
     [](const Settings& settings) -> std::string { return settings.integer_division ? "true" : "false"; }},
    {"total", [](Settings& settings, const Input& input) { settings.total = input.flag(); },
     [](const Settings& settings) -> std::string { return settings.total ? "on" : "off"; }},
    {"scheduler",
     [](Settings& settings, const Input& input) {
       if (!input.is("single") && !input.is("threaded")) input.refuse("threaded or single");
       settings.single_scheduler = input.is("single");
     },
     [](const Settings& settings) -> std::string {
       return settings.single_scheduler ? "single" : "threaded";
     }},
    {"partitions",
     [](Settings& settings, const Input& input) { settings.partitions = input.count(0, kMaxPartitions); },
     [](const Settings& settings) { return std::to_string(settings.partitions); }},
    {"batch_rows",
     [](Settings& settings, const Input& input) { settings.batch_rows = input.count(2, kMaxBatchRows); },
     [](const Settings& settings) { return std::to_string(settings.batch_rows); }},
    {"optimizer", [](Settings& settings, const Input& input) { settings.optimizer = input.flag(); },
     [](const Settings& settings) -> std::string { return settings.optimizer ? "on" : "off"; }},
    {"late_materialization",
     [](Settings& settings, const Input& input) { settings.late_materialization = input.choice(); },
     [](const Settings& settings) -> std::string {
       if (settings.late_materialization == Settings::Choice::kAuto) return "auto";
       return settings.late_materialization == Settings::Choice::kOn ? "on" : "off";
     }},
    {"force_spilling", [](Settings& settings, const Input& input) { settings.force_spilling = input.flag(); },
     [](const Settings& settings) -> std::string { return settings.force_spilling ? "on" : "off"; }},
    {"analyze_columns",
     [](Settings& settings, const Input& input) {
       if (!input.is("predicate") && !input.is("all")) input.refuse("predicate or all");
       settings.analyze_columns =
           input.is("all") ? Settings::AnalyzeColumns::kAll : Settings::AnalyzeColumns::kPredicate;
     },
     [](const Settings& settings) -> std::string {
       return settings.analyze_columns == Settings::AnalyzeColumns::kAll ? "all" : "predicate";
     }},
    {"instrumentation",
     [](Settings& settings, const Input& input) { settings.instrumentation = input.reports(); },
     [](const Settings& settings) { return spell_reports(settings.instrumentation); }},
    {"profile", [](Settings& settings, const Input& input) { settings.profile = input.flag(); },
     [](const Settings& settings) -> std::string { return settings.profile ? "on" : "off"; }},
};

const Definition& definition_of(std::string_view name) {
  for (const Definition& definition : kDefinitions) {
    if (equals_ignoring_case(definition.name, name)) return definition;
  }
  throw Error(ErrorKind::kInvalidInput, "there is no setting " + quote(name))
      .hint(suggest_closest(name, Settings::names()));
}

}  // namespace

void Settings::set(std::string_view name, std::string_view value) {
  const Definition& definition = definition_of(name);
  definition.set(*this, {{definition.name, value}});
}

std::string Settings::get(std::string_view name) const { return definition_of(name).get(*this); }

std::vector<std::string> Settings::names() {
  std::vector<std::string> names;
  for (const Definition& definition : kDefinitions) names.emplace_back(definition.name);
  return names;
}

}  // namespace rabbet
