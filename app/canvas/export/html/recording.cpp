// The frames of a web page, as the JSON that assets/player/player.js reads.
#include "app/canvas/export/html/recording.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "app/canvas/export/html/compression.h"
#include "app/canvas/text/shaped_line.h"
#include "app/scene/drawing/svg_writer.h"
#include "app/scene/markup.h"
#include "app/scene/point_text.h"
#include "engine/base/text.h"
#include "engine/formats/cell_text.h"

namespace kstep {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostScores = 3;
constexpr size_t kMostColumnsOfRow = 12;
constexpr uint64_t kMostExplained = 5000;
constexpr uint64_t kSampleExplained = 500;
constexpr uint64_t kMostOperations = 100000000;  // for the scores of one frame

std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json json_of(const Rect& rect) { return {rect.left, rect.top, rect.width(), rect.height()}; }

// The points that a click can explain: all of a small dataset, or else evenly spaced ones.
std::vector<uint32_t> explained_points(const Dataset& data, const Model& model) {
  const uint64_t operations = model.k() * model.d * (model.is_mixture() ? model.d : 1);
  const uint64_t count = std::min(data.n() <= kMostExplained ? data.n() : kSampleExplained,
                                  std::max<uint64_t>(20, kMostOperations / operations));
  std::vector<uint32_t> points(count);
  for (uint64_t i = 0; i < count; ++i) points[i] = static_cast<uint32_t>(i * data.n() / count);
  return points;
}

// The fitted columns come first, but leave room for a few others, which may say which row it is.
std::vector<size_t> shown_columns(const Dataset& data) {
  std::vector<size_t> others;
  const std::set<size_t> fitted(data.columns().begin(), data.columns().end());
  for (size_t column = 0; column < data.table().columns.size(); ++column) {
    if (!fitted.contains(column)) others.push_back(column);
  }
  std::vector<size_t> columns = data.columns();
  columns.resize(std::min(columns.size(), kMostColumnsOfRow - std::min<size_t>(others.size(), 2)));
  others.resize(std::min(others.size(), kMostColumnsOfRow - columns.size()));
  columns.insert(columns.end(), others.begin(), others.end());
  return columns;
}

Json rows_of(const Dataset& data, const std::vector<uint32_t>& points) {
  const Table& table = data.table();
  const std::vector<size_t> columns = shown_columns(data);
  Json rows{{"points", data.n()}, {"moreColumns", table.columns.size() - columns.size()}};
  for (const size_t column : columns) rows["columns"].push_back(table.columns[column].name);
  for (const uint32_t point : points) {
    const uint64_t row = data.row_of(point);
    const std::vector<std::string> cells = cell_texts(table, columns, row, 1);
    Json values;
    for (size_t i = 0; i < columns.size(); ++i)
      values.push_back(value_text({columns[i], table.columns[columns[i]].name, cells[i]}, data));
    rows["numbers"].push_back(row);
    rows["values"].push_back(std::move(values));
  }
  return rows;
}

Json scores_of(const Dataset& data, const std::vector<uint32_t>& points, const Model& model) {
  Json all;
  for (const std::vector<ClusterScore>& scores : scores_of_points(points, model, data, kMostScores)) {
    Json& entry = all.emplace_back();
    for (const ClusterScore& score : scores) {
      entry.push_back(model.id(score.c));
      entry.push_back(model.is_mixture() ? fmt::format("{:.1f}%", 100 * score.responsibility)
                                         : rounded(score.distance, 4));
    }
  }
  return all;
}

Json places_of(const Dataset& data, const std::vector<uint32_t>& points, const Scene& scene) {
  Json places;
  for (const uint32_t point : points) {
    const Vec2 at = scene.point_px(data, point);
    places.push_back(scene.camera.plot_px.contains(at) ? Json{std::lround(at.x), std::lround(at.y)} : Json());
  }
  return places;
}

Json clusters_of(const RenderedStep& rendered, const ClusterNames& names, const Theme& theme) {
  Json clusters = Json::object();
  const Model& model = *rendered.step->scoring_model();
  for (size_t c = 0; c < model.k(); ++c) {
    const size_t id = model.id(c);
    const size_t number = colour_number(id, rendered.colour_map);
    if (rendered.view->hides(number)) continue;
    clusters[std::to_string(id)] = {
        {"name", std::to_string(number) + (names.contains(id) ? " " + names.at(id) : "")},
        {"colour", css_colour(theme.cluster(number))}};
  }
  return clusters;
}

Json page_of(const Slide& slide) {
  return {{"number", slide.page + 1}, {"heading", slide.plain_heading()}, {"text", slide.plain_text()}};
}

// The lines of text that were drawn above the plot.
Json caption_of(const Compositor& compositor) {
  Json lines = Json::array();
  for (const auto& [text, box] : compositor.output().lines) {
    if (compositor.layout().caption.contains(box.middle())) lines.push_back(text);
  }
  return lines;
}

// The part of the side column that has something in it, or null.
Json side_of(const Compositor& compositor) {
  const Layout& layout = compositor.layout();
  std::vector<Rect> boxes = compositor.output().panels;
  for (const auto& line : compositor.output().lines) boxes.push_back(line.second);
  std::erase_if(boxes, [&](const Rect& box) {
    return box.left < layout.side.left - 1 || layout.caption.contains(box.middle());
  });
  if (layout.side.width() <= 0 || boxes.empty()) return {};
  const Rect used{layout.side.left, std::ranges::min(boxes, {}, &Rect::top).top, layout.side.right,
                  std::ranges::max(boxes, {}, &Rect::bottom).bottom};
  return json_of(used.grown(12 * layout.scale));
}

}  // namespace

class Recording::Content {
 public:
  void add(const Drawing& drawing, const Compositor& compositor, const Workspace& workspace) {
    const Player& player = workspace.player();
    const Layout& layout = compositor.layout();
    const float plot_right =
        layout.side.width() > 0 ? layout.side.left - 8 * layout.scale : layout.whole.right;
    Json frame{{"step", player.linked_position()},
               {"seconds", player.step()->repair ? kRepairSeconds : std::max(0.05, 1 / player.speed())},
               {"caption", caption_of(compositor)},
               {"whole", json_of(layout.whole)},
               {"main", json_of({0, std::max(0.0F, layout.caption.bottom - 5 * layout.scale), plot_right,
                                 layout.whole.bottom})},
               {"side", side_of(compositor)},
               {"panes", panes_of(compositor, workspace)}};
    if (const std::shared_ptr<const Slide>& slide = workspace.view().slide)
      frame["page"] = share(page_of(*slide));
    add_shapes(drawing, frame);
    fresh_ += text_of(frame);
    bytes += static_cast<double>(deflated(std::exchange(fresh_, {})).size());
    frames.push_back(std::move(frame));
  }

  std::string json(size_t opening_frame) const {
    Json fonts;
    for (const auto& [file, characters] : characters_) fonts[file] = base64(font_subset(file, characters));
    return text_of({{"frames", frames},
                    {"opening", opening_frame},
                    {"starts", starts_.items},
                    {"endings", endings_.items},
                    {"images", images_},
                    {"shared", shared_.items},
                    {"fonts", fonts}});
  }

  Json frames = Json::array();
  double bytes = 0;

 private:
  // Values that are stored once, however many frames use them.
  struct Pool {
    Json items = Json::array();
    std::unordered_map<std::string, size_t> numbers;
  };

  size_t number_in(Pool& pool, Json value) {
    const auto [entry, is_new] = pool.numbers.emplace(text_of(value), pool.items.size());
    if (is_new) {
      fresh_ += entry->first;
      pool.items.push_back(std::move(value));
    }
    return entry->second;
  }
  size_t share(Json value) { return number_in(shared_, std::move(value)); }

  // A point keeps its place while its colour changes, so each element is cut in two before its paint.
  void add_shapes(const Drawing& drawing, Json& frame) {
    SvgWriter writer;
    int64_t previous = 0;
    for (const Drawing::Shape& shape : drawing.shapes()) {
      if (const auto* text = std::get_if<Drawing::Text>(&shape)) note_characters(*text);
      const auto* bitmap = std::get_if<Drawing::Bitmap>(&shape);
      const std::string markup = bitmap != nullptr ? markup_of(*bitmap) : writer.markup_of(shape);
      const size_t cut = std::min(markup.find(" fill="), markup.size());
      const auto start = static_cast<int64_t>(number_in(starts_, markup.substr(0, cut)));
      frame["starts"].push_back(start - std::exchange(previous, start));
      frame["endings"].push_back(number_in(endings_, markup.substr(cut)));
    }
  }

  void note_characters(const Drawing::Text& text) {
    if (texts_.emplace(font_file_of(text.type), text.words).second)
      characters_[font_file_of(text.type)] += text.words;
  }

  std::string markup_of(const Drawing::Bitmap& bitmap) {
    const auto [entry, is_new] = image_numbers_.emplace(bitmap.png, images_.size());
    if (is_new) {
      const std::string webp = webp_of(image_of_png(bitmap.png), bitmap.area.width() / 2);
      bytes += static_cast<double>(webp.size());
      images_.push_back(base64(webp));
    }
    return fmt::format(
        R"(<image x="{}" y="{}" width="{}" height="{}" preserveAspectRatio="none" data-number="{}"/>)",
        bitmap.area.left, bitmap.area.top, bitmap.area.width(), bitmap.area.height(), entry->second);
  }

  Json panes_of(const Compositor& compositor, const Workspace& workspace) {
    Json panes = Json::array();
    for (size_t pane = 0; pane < compositor.scenes().size(); ++pane) {
      const Scene& scene = compositor.scenes()[pane];
      const RenderedStep& rendered = workspace.rasterizer(pane).rendered();
      if (!rendered.step || !scene.points.picture) continue;
      const Dataset& data = rendered.dataset->data;
      const ModelPtr model = rendered.step->scoring_model();
      const std::vector<uint32_t> points = explained_points(data, *model);
      const auto [rows, is_new] = rows_.try_emplace({rendered.dataset, points.size()});
      if (is_new) rows->second = share(rows_of(data, points));
      const auto [scores, are_new] = scores_.try_emplace({rendered.dataset, model});
      if (are_new) scores->second = share(scores_of(data, points, *model));
      const ClusterNames& names = workspace.player().cursor_of(rendered.pane.run).run()->cluster_names;
      panes.push_back({{"rows", rows->second},
                       {"places", share(places_of(data, points, scene))},
                       {"scores", scores->second},
                       {"clusters", share(clusters_of(rendered, names, *scene.theme))},
                       {"isMixture", model->is_mixture()},
                       {"remark", point_remark({}, *rendered.step, nullptr)}});
    }
    return panes;
  }

  using DatasetPtr = std::shared_ptr<const DeviceDataset>;

  Pool starts_;
  Pool endings_;
  Pool shared_;
  std::string fresh_;  // what the present frame has added
  std::vector<std::string> images_;
  std::unordered_map<std::string, size_t> image_numbers_;  // by PNG
  std::set<std::pair<std::string, std::string>> texts_;    // each with its font
  std::map<std::string, std::string> characters_;          // by font
  // Their numbers in `shared_`.
  std::map<std::pair<DatasetPtr, size_t>, size_t> rows_;
  std::map<std::pair<DatasetPtr, ModelPtr>, size_t> scores_;
};

Recording::Recording() : content_(std::make_unique<Content>()) {}
Recording::~Recording() = default;

void Recording::add(const Drawing& drawing, const Compositor& compositor, const Workspace& workspace) {
  content_->add(drawing, compositor, workspace);
}

size_t Recording::frames() const { return content_->frames.size(); }
double Recording::bytes() const { return content_->bytes; }
std::string Recording::json(size_t opening_frame) const { return content_->json(opening_frame); }

}  // namespace kstep
