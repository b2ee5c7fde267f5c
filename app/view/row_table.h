// Which rows the table of rows lists, and in what order.
#pragma once

#include "engine/explore/row_sort.h"

namespace kstep {

// The tables that follow the shown step.
enum class LinkedTable { rows, profile, classes };
inline const std::vector<std::string> kLinkedTableNames = {"rows", "profile", "classes"};

class RowTable {
 public:
  RowSort sort;
  std::string search;

  // The rows that the table is limited to, if it is. They are the selection as it came from elsewhere. A
  // selection that is made in the table does not change them, so that no row moves from under the pointer.
  const RowSet& only_rows() const { return only_rows_; }
  bool is_limited() const { return !only_rows_.empty(); }

  // Limits the table to the selected rows, or lifts the limit. An empty selection sets none.
  void show_only(bool only, const RowSet& selected) {
    only_rows_ = only ? selected : RowSet();
    known_selection_ = selected;
  }
  // Call it when the table itself has changed the selection.
  void note_own_selection(const RowSet& selected) { known_selection_ = selected; }
  // Call it at every update. A selection that has come from elsewhere limits the table, and ends a search.
  void follow_selection(const RowSet& selected) {
    // The same rows may have been selected again from elsewhere, so it compares storage and not members.
    if (selected.words().data() == known_selection_.words().data()) return;
    show_only(true, selected);
    if (!selected.empty()) search.clear();  // it would hide some of them
  }

 private:
  RowSet only_rows_;
  RowSet known_selection_;
};

}  // namespace kstep
