//   ┌─────────┬────────┐
//   │ city    │  trips │
//   │ varchar │ bigint │
//   ├─────────┼────────┤
//   │ Oslo    │     12 │
//   └─────────┴────────┘
#pragma once

#include "grid.h"
#include "terminal.h"

namespace rabbet::cli {

class RuledTable final : public Grid {
 public:
  explicit RuledTable(std::span<const ResultColumn> columns);

  [[nodiscard]] DisplayText display(std::optional<std::string_view> value) const override;
  [[nodiscard]] DisplayText styled(Style style, std::string_view text) const;

 private:
  [[nodiscard]] std::string above_header() const override { return rule("┌", "┬", "┐"); }
  [[nodiscard]] std::string below_header() const override { return rows() > 0 ? rule("├", "┼", "┤") : ""; }
  [[nodiscard]] std::string below_rows() const override { return rule("└", "┴", "┘"); }
  [[nodiscard]] std::string rule(const char* left, const char* middle, const char* right) const;

  Palette palette_;
};

}  // namespace rabbet::cli
