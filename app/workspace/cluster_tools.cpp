// What can be done with the selected cluster.
#include "app/workspace/cluster_tools.h"

#include <fmt/format.h>

#include "engine/analysis/step_words.h"
#include "engine/base/text.h"

namespace kstep {

std::vector<ClusterTool> cluster_tools(const View& view, bool is_frozen) {
  return {
      {.word = "Split", .command = cmd::Split{}, .tip = "Cut it in two, across its longest axis (S)"},
      {.word = "Merge",
       .command = cmd::ChooseTool{Tool::merge, cmd::Switch::toggle},
       .tip = "Merge it with the cluster that you click next (Shift+M)",
       .lit = view.tool == Tool::merge},
      {.word = "Freeze", .command = cmd::Freeze{}, .tip = "Keep its mean where it is (Z)", .lit = is_frozen},
      {.word = "Delete", .command = cmd::Delete{}, .tip = "Go on without it (Del)"},
      {.word = "Solo",
       .command = cmd::Solo{},
       .tip = "Show only its points (I)",
       .lit = view.solo && view.solo == view.selected},
      {.word = "Hide",
       .command = cmd::Hide{},
       .tip = "Hide its points (H)",
       .lit = view.selected && view.hidden.contains(*view.selected)},
      {.word = "Rows",
       .command = cmd::RingRows{cmd::Switch::toggle},
       .tip = "Ring and list its rows (M)",
       .lit = view.rings_members},
      {.word = "Select", .command = cmd::SelectCluster{}, .tip = "Select its rows (Shift+A)"},
      {.word = "Within", .command = cmd::FitCluster{}, .tip = "Start a run on its rows alone"},
      {.word = "Responsibility",
       .command = cmd::ColourBy{Colouring::responsibility, cmd::Switch::toggle},
       .tip = "Colour each point by this cluster's responsibility for it (5)",
       .lit = view.colouring == Colouring::responsibility}};
}

std::string cluster_heading(size_t id, const Step& step, const ClusterNames& names) {
  return capitalised(name_of_cluster(id, step)) + (names.contains(id) ? ": " + names.at(id) : "");
}

std::string member_rows_lead(const MemberRows& rows, const Step& step, size_t c) {
  const size_t ringed = rows.points.size();
  if (ringed < Inspector::kMostRinged)
    return (rows.former ? "It had " : "It holds ") + counted(ringed, "row") + (ringed > 0 ? ":" : "");
  const uint64_t size = rows.former || !step.sums ? ringed : step.sums->sizes[c];
  return fmt::format("The first {} of {} are ringed:", ringed,
                     size > ringed ? counted(size, "row") : "its rows");
}

}  // namespace kstep
