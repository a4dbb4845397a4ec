// A result as a table that fits a terminal. What does not fit is left out of the middle:
//
//   ┌────────┬───┬──────────────────────┐
//   │     id │ … │ comment              │
//   │ bigint │   │ varchar              │
//   ├────────┼───┼──────────────────────┤
//   │      1 │ … │ left at the second … │
//   │      ⋮ │   │ ⋮                    │
//   │   5000 │ … │ NULL                 │
//   └────────┴───┴──────────────────────┘
//   5000 rows (2 shown), 9 columns (2 shown)
#include <algorithm>
#include <deque>

#include "formats.h"
#include "output.h"
#include "ruled_table.h"
#include "text.h"

namespace rabbet::cli {
namespace {

constexpr size_t kFrameWidth = 3;     // A bar and two spaces for each column. One more bar ends the row.
constexpr size_t kNarrowestCut = 20;  // Columns are left out before any is cut shorter.
constexpr size_t kGap = -1;           // In place of a column's index, stands for those left out.

using Row = std::vector<std::optional<DisplayText>>;

// The first and the last rows of a result.
struct Ends {
  std::deque<Row> first;
  std::deque<Row> last;
  size_t total = 0;
};

Ends read_ends(Result& result, size_t max_rows, size_t max_width) {
  const auto append = [&](std::deque<Row>& rows, const RowBatch& batch, size_t begin, size_t end) {
    if (begin == end) return;
    const size_t first = rows.size();
    rows.resize(first + end - begin, Row(result.columns().size()));
    for (size_t column = 0; column < result.columns().size(); ++column) {
      const TextColumn text = batch.text(column);
      for (size_t row = begin; row < end; ++row) {
        if (const auto value = text[row]) rows[first + row - begin][column] = for_display(*value, max_width);
      }
    }
  };
  const size_t last_rows = max_rows / 2;
  Ends ends;
  // A batch that has all of the last rows so far. Most are replaced by the next, and so never spelled.
  std::optional<RowBatch> unspelled;
  const auto spell = [&] {
    if (unspelled) append(ends.last, *unspelled, unspelled->size() - last_rows, unspelled->size());
    unspelled.reset();
  };
  while (const auto batch = result.next()) {
    ends.total += batch->size();
    const size_t taken = std::min(batch->size(), max_rows - last_rows - ends.first.size());
    append(ends.first, *batch, 0, taken);
    if (batch->size() - taken >= last_rows) {
      ends.last.clear();
      unspelled = batch;
    } else {
      spell();
      append(ends.last, *batch, taken, batch->size());
      while (ends.last.size() > last_rows) ends.last.pop_front();
    }
  }
  spell();
  return ends;
}

struct Place {
  size_t column = kGap;
  size_t width = 1;
  size_t wanted_width = 1;
};

// As narrow as the column may be. Numbers are not cut.
Place narrowest_place(const ResultColumn& header, size_t column, const Ends& ends) {
  size_t values = 0;
  for (const auto* rows : {&ends.first, &ends.last}) {
    for (const Row& row : *rows)
      values = std::max(values, row[column] ? row[column]->width : sizeof("NULL") - 1);
  }
  const size_t wanted =
      std::min(std::max({values, for_display(header.name).width, for_display(header.type).width}),
               Grid::kMaxPaddedWidth);
  return {column, std::min(wanted, std::max(kNarrowestCut, header.is_numeric ? values : 0)), wanted};
}

std::vector<Place> lay_out(std::span<const ResultColumn> columns, const Ends& ends, size_t max_width) {
  std::vector<Place> places;
  size_t width = 1;
  for (size_t i = 0; i < columns.size(); ++i) {
    width += places.emplace_back(narrowest_place(columns[i], i, ends)).width + kFrameWidth;
  }
  if (width > max_width && places.size() > 1) {
    width += Place().width + kFrameWidth;
    while (width > max_width && places.size() > 1) {
      width -= places[places.size() / 2].width + kFrameWidth;
      places.erase(places.begin() + places.size() / 2);
    }
    places.insert(places.begin() + (places.size() + 1) / 2, Place());
  }
  for (; width > max_width && places.front().width > 1; --width) --places.front().width;
  // What is left over is shared evenly.
  for (size_t before = 0; before != width;) {
    before = width;
    for (Place& place : places) {
      if (width >= max_width || place.width == place.wanted_width) continue;
      ++place.width;
      ++width;
    }
  }
  return places;
}

std::string shown_of(size_t shown, size_t total, const std::string& noun) {
  return counted(total, noun) + (shown < total ? " (" + std::to_string(shown) + " shown)" : "");
}

}  // namespace

void print_fitted_table(Result& result, size_t max_rows, size_t max_width) {
  const std::vector<ResultColumn>& columns = result.columns();
  const Ends ends = read_ends(result, max_rows, max_width);
  const std::vector<Place> places = lay_out(columns, ends, max_width);

  std::vector<ResultColumn> headers;
  for (const Place& place : places) {
    const ResultColumn header = place.column == kGap ? ResultColumn{"…"} : columns[place.column];
    headers.push_back({for_display(header.name, place.width).text, for_display(header.type, place.width).text,
                       header.is_numeric});
  }
  RuledTable table(headers);
  const auto add_row = [&](const Row& row) {
    for (const Place& place : places) {
      if (place.column == kGap) {
        table.add_cell(table.styled(Style::kFaint, "…"));
      } else {
        const std::optional<DisplayText>& cell = row[place.column];
        table.add_cell(cell ? for_display(cell->text, place.width) : table.display(std::nullopt));
      }
    }
  };
  const size_t shown_rows = ends.first.size() + ends.last.size();
  std::ranges::for_each(ends.first, add_row);
  if (shown_rows < ends.total) {
    for (const Place& place : places)
      table.add_cell(table.styled(Style::kFaint, place.column == kGap ? "" : "⋮"));
  }
  std::ranges::for_each(ends.last, add_row);
  table.finish();

  std::string footer = shown_of(shown_rows, ends.total, "row");
  const size_t shown_columns = places.size() - std::ranges::count(places, kGap, &Place::column);
  if (shown_columns < columns.size()) footer += ", " + shown_of(shown_columns, columns.size(), "column");
  write_output(footer + "\n");
}

}  // namespace rabbet::cli
