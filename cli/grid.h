#pragma once

#include <span>
#include <string>
#include <vector>

#include "display_text.h"
#include "rabbet/result.h"

namespace rabbet::cli {

// Prints rows of cells in aligned columns. It holds the first back to size the columns, and after those a
// column widens where it has to.
class Grid {
 public:
  // One long cell does not pad every other row to its length.
  static constexpr size_t kMaxPaddedWidth = 400;

  // `columns` must outlive the grid. `bar` stands on both sides of each cell.
  Grid(std::span<const ResultColumn> columns, std::string bar)
      : columns_(columns), bar_(std::move(bar)), widths_(columns.size()) {}
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  virtual ~Grid() = default;

  // Cells come row after row.
  void add_cell(DisplayText cell);
  void add_rows(Result& result);
  void finish();

  [[nodiscard]] virtual DisplayText display(std::optional<std::string_view> value) const = 0;
  [[nodiscard]] size_t rows() const { return rows_; }

 protected:
  // Says that the cells so far are the header's.
  void end_header();

  // Whole lines, or nothing.
  [[nodiscard]] virtual std::string above_header() const { return {}; }
  [[nodiscard]] virtual std::string below_header() const = 0;
  [[nodiscard]] virtual std::string below_rows() const = 0;

  [[nodiscard]] std::span<const ResultColumn> columns() const { return columns_; }
  [[nodiscard]] std::span<const size_t> widths() const { return widths_; }

 private:
  void flush();

  std::span<const ResultColumn> columns_;
  std::string bar_;
  std::vector<size_t> widths_;
  std::vector<DisplayText> cells_;  // Not yet written.
  size_t header_cells_ = 0;         // Among them.
  size_t held_bytes_ = 0;
  size_t rows_ = 0;
};

}  // namespace rabbet::cli
