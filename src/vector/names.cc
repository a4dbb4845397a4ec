#include "vector/names.h"

#include <string>
#include <unordered_map>

#include "base/ascii.h"

namespace rabbet {

void make_names_distinct(std::span<Field> fields) {
  const size_t digits = std::to_string(fields.size() - 1).size();
  std::unordered_map<std::string, size_t> last_suffix;
  for (size_t i = 0; i < fields.size(); ++i) {
    std::string& name = fields[i].name;
    if (const std::string number = std::to_string(i); name.empty())
      name = "column" + std::string(digits - number.size(), '0') + number;
    const std::string base = name;
    while (!last_suffix.emplace(to_lower(name), 0).second)
      name = base + "_" + std::to_string(++last_suffix[to_lower(base)]);
  }
}

}  // namespace rabbet
