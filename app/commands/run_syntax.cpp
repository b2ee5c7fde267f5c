// The text form of the commands for playback, runs, edits and findings.
#include "app/commands/syntax.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr uint64_t kMostSteps = 2000000000;

size_t half_steps(Arguments& arguments) { return arguments.count("the number of half-steps", 0, kMostSteps); }

int64_t half_steps_or_one(Arguments& arguments) {
  return arguments.empty() ? 1 : static_cast<int64_t>(half_steps(arguments));
}

cmd::RunChoice run_choice(Arguments& arguments) {
  if (const std::optional<cmd::Direction> direction = arguments.direction()) return *direction;
  return arguments.count("a run (or next, previous)", 1, kMostSteps);
}

Command parse_set(Arguments& arguments) {
  Words words = {arguments.word()};
  while (!arguments.empty()) words.push_back(arguments.word());
  return cmd::Set{parse_options(words)};
}

Command parse_goto(Arguments& arguments) {
  if (arguments.accept("start")) return cmd::Seek{0};
  if (arguments.accept("end")) return cmd::Seek{cmd::Seek::kEnd};
  std::vector<std::string> parts = split(arguments.word(), ':');
  const std::optional<Stage> stage = take_stage_prefix(parts);
  return cmd::GoToIteration{
      static_cast<int>(parse_count("an iteration (or start, end, em:N)", join(parts, ":"), 0, kMostSteps)),
      stage};
}

Command parse_play(Arguments& arguments) {
  if (!arguments.empty() && to_number(arguments.peek()))
    return cmd::Play{cmd::Switch::on, half_steps(arguments)};
  return cmd::Play{arguments.change()};
}

Command parse_speed(Arguments& arguments) {
  if (arguments.accept("faster")) return cmd::ChangeSpeed{true};
  if (arguments.accept("slower")) return cmd::ChangeSpeed{false};
  if (arguments.accept("max")) return cmd::SetSpeed{INFINITY};
  return cmd::SetSpeed{arguments.number("the speed (or max, faster, slower)", 0.01, 60)};
}

Command parse_run(Arguments& arguments) {
  if (arguments.empty()) return cmd::RunToBreakpoint{};
  arguments.choice<size_t>("the direction", {"back"});
  return cmd::RunToBreakpoint{true};
}

Command parse_break(Arguments& arguments) {
  if (arguments.accept("none")) return cmd::ClearBreakpoints{};
  return cmd::SetBreakpoint{parse_breakpoint(arguments.word()), arguments.change()};
}

Command parse_event(Arguments& arguments) {
  return cmd::ShowEvent{arguments.count("the half-step", 0, kMostSteps),
                        arguments.empty() ? std::nullopt : std::optional(arguments.cluster())};
}

Command parse_more(Arguments& arguments) {
  if (arguments.empty()) return cmd::KeepGoing{};
  return cmd::KeepGoing{static_cast<int>(arguments.count("the number of iterations", 1, 1000000))};
}

Command parse_compare(Arguments& arguments) {
  if (arguments.empty() || arguments.accept("toggle")) return cmd::Compare{cmd::Switch::toggle};
  if (arguments.accept("off")) return cmd::Compare{cmd::Switch::off};
  return cmd::Compare{cmd::Switch::on, run_choice(arguments)};
}

cmd::MoveMean move_mean(Arguments& arguments) {
  if (arguments.size() != 3) arguments.refuse_count();
  return {arguments.cluster(), arguments.place()};
}

cmd::SetCovariance set_covariance(Arguments& arguments) {
  if (arguments.size() != 4) arguments.refuse_count();
  return {.cluster = arguments.cluster(),
          .xx = arguments.number("a covariance"),
          .xy = arguments.number("a covariance"),
          .yy = arguments.number("a covariance")};
}

Command parse_draft(Arguments& arguments) {
  if (arguments.empty()) return cmd::Draft{};
  if (arguments.choice<size_t>("a draft", {"move", "shape"}) == 0) return cmd::Draft{move_mean(arguments)};
  return cmd::Draft{set_covariance(arguments)};
}

Command parse_widen(Arguments& arguments) {
  const double x = arguments.number("a factor", 1e-6, 1e6);
  return cmd::ScaleEllipse{{x, arguments.empty() ? x : arguments.number("a factor", 1e-6, 1e6)}};
}

Command parse_sweep(Arguments& arguments) {
  return cmd::Sweep{{parse_k_range(arguments.word()), arguments.accept("all")}};
}

Command parse_merge(Arguments& arguments) {
  cmd::Merge merge{arguments.cluster()};
  if (!arguments.empty()) merge.other = arguments.count("the other cluster", 0, kMaxId);
  return merge;
}

cmd::FindingChoice finding_choice(Arguments& arguments) {
  if (to_number(arguments.peek())) return arguments.count("a finding", 1, kMostSteps);
  return arguments.choice<FindingKind>("a finding's kind", kFindingNames);
}

Command parse_remedy(Arguments& arguments) {
  if (arguments.empty()) return cmd::ApplyRemedy{};
  return cmd::ApplyRemedy{finding_choice(arguments), arguments.accept("second") ? size_t{1} : 0};
}

Command parse_finding(Arguments& arguments) {
  if (arguments.accept("next")) return cmd::MarkNextFinding{};
  return arguments.accept("none") ? cmd::MarkFinding{} : cmd::MarkFinding{finding_choice(arguments)};
}

}  // namespace

std::vector<Syntax> run_syntax() {
  using A = Arguments&;
  return {
      {"step", "[N]", [](A a) -> Command { return cmd::StepBy{half_steps_or_one(a)}; }},
      {"back", "[N]", [](A a) -> Command { return cmd::StepBy{-half_steps_or_one(a)}; }},
      {"seek", "N", [](A a) -> Command { return cmd::Seek{half_steps(a)}; }},
      {"goto", "start|end|ITERATION|em:ITERATION", parse_goto},
      {"play", "[on|off|toggle|HALF-STEPS]", parse_play},
      {"pause", "", [](A) -> Command { return cmd::Play{cmd::Switch::off}; }},
      {"speed", "HALF-STEPS-A-SECOND|max|faster|slower", parse_speed},
      {"run", "[back]", parse_run},
      {"event", "HALF-STEP [CLUSTER]", parse_event},
      {"break", "RULE [on|off|toggle]|none", parse_break},
      {"set", "OPTIONS", parse_set},
      {"reseed", "", [](A) -> Command { return cmd::Reseed{}; }},
      {"more", "[ITERATIONS]", parse_more},
      {"switch", "RUN|next|previous", [](A a) -> Command { return cmd::SwitchRun{run_choice(a)}; }},
      {"compare", "[RUN|off|toggle]", parse_compare},
      {"drop", "[RUN]",
       [](A a) -> Command { return a.empty() ? cmd::DropRun{} : cmd::DropRun{run_choice(a)}; }},
      {"sweep", "FIRST..LAST [all]", parse_sweep},
      {"name", "CLUSTER TEXT",
       [](A a) -> Command {
         return cmd::NameCluster{a.cluster(), a.word()};
       }},
      {"undo", "", [](A) -> Command { return cmd::Undo{}; }},
      {"redo", "", [](A) -> Command { return cmd::Redo{}; }},
      {"picks", "", [](A) -> Command { return cmd::ShowPicks{}; }},
      {"move", "CLUSTER X Y", [](A a) -> Command { return move_mean(a); }},
      {"shape", "CLUSTER XX XY YY", [](A a) -> Command { return set_covariance(a); }},
      {"draft", "[move CLUSTER X Y|shape CLUSTER XX XY YY]", parse_draft},
      {"nudge", "DX DY", [](A a) -> Command { return cmd::NudgeMean{a.pair("a distance", -1000, 1000)}; }},
      {"widen", "FACTOR [Y-FACTOR]", parse_widen},
      {"add", "[X Y]",
       [](A a) -> Command { return a.empty() ? cmd::AddCluster{} : cmd::AddCluster{a.place()}; }},
      {"place", "X Y", [](A a) -> Command { return cmd::PlaceCentroid{a.place()}; }},
      {"split", "[CLUSTER]", [](A a) -> Command { return cmd::Split{a.cluster()}; }},
      {"delete", "[CLUSTER]", [](A a) -> Command { return cmd::Delete{a.cluster()}; }},
      {"freeze", "[CLUSTER]", [](A a) -> Command { return cmd::Freeze{a.cluster()}; }},
      {"merge", "[CLUSTER [OTHER]]", parse_merge},
      {"finding", "NUMBER|KIND|next|none", parse_finding},
      {"remedy", "[NUMBER|KIND [second]]", parse_remedy},
      {"refine", "", [](A) -> Command { return cmd::Refine{}; }},
  };
}

}  // namespace kstep
