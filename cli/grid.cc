#include "grid.h"

#include <algorithm>

#include "output.h"

namespace rabbet::cli {
namespace {

constexpr size_t kMaxHeldBytes = 12 << 20;  // About 200,000 short cells.
constexpr size_t kWriteBytes = 64 << 10;

}  // namespace

void Grid::add_cell(DisplayText cell) {
  const size_t column = cells_.size() % columns_.size();
  widths_[column] = std::max(widths_[column], std::min(cell.width, kMaxPaddedWidth));
  held_bytes_ += sizeof(cell) + cell.text.size();
  cells_.push_back(std::move(cell));
  if (column + 1 == columns_.size()) ++rows_;
}

void Grid::end_header() {
  header_cells_ = cells_.size();
  rows_ = 0;
}

void Grid::add_rows(Result& result) {
  std::vector<TextColumn> texts(columns_.size());
  while (const auto batch = result.next()) {
    for (size_t column = 0; column < columns_.size(); ++column) texts[column] = batch->text(column);
    for (size_t row = 0; row < batch->size(); ++row) {
      for (const TextColumn& text : texts) add_cell(display(text[row]));
      if (held_bytes_ >= kMaxHeldBytes) flush();
    }
  }
}

void Grid::finish() {
  flush();
  write_output(below_rows());
}

void Grid::flush() {
  std::string text = header_cells_ > 0 ? above_header() : "";
  for (size_t i = 0; i < cells_.size(); ++i) {
    const size_t column = i % columns_.size();
    const size_t padding = widths_[column] - std::min(widths_[column], cells_[i].width);
    const size_t before = columns_[column].is_numeric ? padding : 0;
    text.append(bar_).append(before + 1, ' ').append(cells_[i].text).append(padding - before + 1, ' ');
    if (column + 1 == columns_.size()) text.append(bar_).append("\n");
    if (i + 1 == header_cells_) text += below_header();
    if (text.size() >= kWriteBytes) {
      write_output(text);
      text.clear();
    }
  }
  write_output(text);
  cells_.clear();
  header_cells_ = held_bytes_ = 0;
}

}  // namespace rabbet::cli
