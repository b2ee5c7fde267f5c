// The toolbar of the selected cluster: what can be done with it, and which rows it holds.
#include <fmt/format.h>

#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

struct ToolButton {
  std::string word;
  Command command;
  const char* tip;
  bool lit = false;
};

// Returns the bottom of its panel.
float draw_tools(const Pen& pen, const Rect& plot, const View& view, const Step& step, size_t c) {
  const size_t id = step.model->id(c);
  const bool frozen = step.model->frozen(c);
  std::vector<ToolButton> tools{
      {.word = "Split", .command = cmd::Split{}, .tip = "Cut it in two, across its longest axis (S)"},
      {.word = "Merge",
       .command = cmd::ChooseTool{Tool::merge, cmd::Switch::toggle},
       .tip = "Merge it with the cluster that you click next (Shift+M)",
       .lit = view.tool == Tool::merge},
      {.word = "Freeze", .command = cmd::Freeze{}, .tip = "Keep its mean where it is (Z)", .lit = frozen},
      {.word = "Delete", .command = cmd::Delete{}, .tip = "Go on without it (Del)"},
      {.word = "Solo", .command = cmd::Solo{}, .tip = "Show only its points (I)", .lit = view.solo == id},
      {.word = "Hide", .command = cmd::Hide{}, .tip = "Hide its points (H)", .lit = view.hidden.contains(id)},
      {.word = "Rows",
       .command = cmd::RingRows{cmd::Switch::toggle},
       .tip = "Ring and list its rows (M)",
       .lit = view.rings_members},
      {.word = "Responsibility",
       .command = cmd::ColourBy{Colouring::responsibility, cmd::Switch::toggle},
       .tip = "Colour each point by this cluster's responsibility for it (5)",
       .lit = view.colouring == Colouring::responsibility}};
  const std::string name = capitalised(name_of_cluster(id, step));
  const float lead = pen.px(34) + static_cast<float>(pen.measure(Font::tag, name).x);
  const auto width = [&] {
    float sum = lead + pen.px(6);
    for (const ToolButton& tool : tools) sum += pen.link_width(Font::small, tool.word);
    return sum;
  };
  while (!tools.empty() && width() > plot.width() - pen.px(20)) tools.pop_back();

  const Rect bounds{plot.left + pen.px(10), plot.top + pen.px(10), plot.left + pen.px(10) + width(),
                    plot.top + pen.px(42)};
  pen.panel(bounds, 0.94F);
  Vec2 at{bounds.left + lead, bounds.middle().y};
  pen.dot({bounds.left + pen.px(15), at.y}, 5, pen.theme.cluster(id));
  pen.text(Font::tag, {bounds.left + pen.px(26), at.y}, {}, pen.theme.text, name);
  for (const ToolButton& tool : tools) {
    const auto left = static_cast<float>(at.x);
    if (tool.lit)
      pen.box({left + 1, bounds.top + pen.px(5), left + pen.link_width(Font::small, tool.word) - 1,
               bounds.bottom - pen.px(5)},
              pen.theme.accent.faded(0.22F), 6);
    at.x = pen.link(Font::small, at, pen.theme.accent, tool.word, tool.command, tool.tip);
  }
  pen.area("tools", bounds);
  return bounds.bottom;
}

float draw_member_rows(const Pen& pen, const Rect& plot, float top, const MemberRows& member_rows,
                       const Step& step, size_t c, const Dataset& data) {
  constexpr size_t kMostListed = 8;
  const bool complete = member_rows.points.size() < Inspector::kMostRinged;
  const uint64_t size =
      complete || member_rows.former || !step.sums ? member_rows.points.size() : step.sums->sizes[c];
  std::string lead = (member_rows.former ? "It had " : "It holds ") + counted(size, "row");
  if (!complete)
    lead = fmt::format("The first {} of {} are ringed", member_rows.points.size(),
                       size > member_rows.points.size() ? counted(size, "row") : "its rows");
  if (size > 0) lead += ':';
  std::vector<uint64_t> rows;
  float width = pen.px(14) + static_cast<float>(pen.measure(Font::small, lead).x);
  for (size_t i = 0;
       i < std::min(kMostListed, member_rows.points.size()) && width < plot.width() - pen.px(130); ++i) {
    width +=
        pen.link_width(Font::small, std::to_string(rows.emplace_back(data.row_of(member_rows.points[i]))));
  }
  const bool cut = rows.size() < member_rows.points.size();
  const Rect bounds{plot.left + pen.px(10), top + pen.px(6), plot.left + width + pen.px(cut ? 36 : 20),
                    top + pen.px(36)};
  pen.panel(bounds, 0.94F);
  Vec2 at{bounds.left + pen.px(12), bounds.middle().y};
  at.x += pen.text(Font::small, at, {}, pen.theme.text, lead) + pen.px(2);
  for (const uint64_t row : rows)
    at.x = pen.link(Font::small, at, pen.theme.accent, std::to_string(row), cmd::Probe{row});
  if (cut) pen.text(Font::small, at, {}, pen.theme.secondary_text, "…");
  pen.area("member rows", bounds);
  return bounds.bottom;
}

}  // namespace

float draw_selection(const Pen& pen, const Rect& plot, const Workspace& workspace, bool with_controls) {
  const View& view = workspace.view();
  const Step& step = *workspace.shown_step();
  const std::optional<size_t> c = step.model->index_of(view.selected.value_or(SIZE_MAX));
  if (!c || workspace.view_state().draft()) return plot.top;
  const float top = with_controls ? draw_tools(pen, plot, view, step, *c) : plot.top;
  const MemberRows* member_rows = workspace.inspector().member_rows();
  return member_rows != nullptr && member_rows->cluster == view.selected
             ? draw_member_rows(pen, plot, top, *member_rows, step, *c, workspace.job()->data())
             : top;
}

}  // namespace kstep
