// The text form of commands and options, and the table of actions.
#include "app/commands/parser.h"
#include "app/workspace/actions.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

template <typename T, typename Group>
T parsed(const std::string& line) {
  const Command command = parse_command(split_words(line));
  const T* value = command_as<T, Group>(command);
  REQUIRE(value != nullptr);
  return *value;
}

TEST_CASE("words read back from their text, whatever they hold") {
  const Words words{"open", "it's a \"file\".csv", "", "$(x) #1", "a\\b"};
  CHECK(split_words(join_words(words)) == words);
  const Scratch scratch;
  CHECK(run_shell(scratch, "printf '%s|' " + join_words(words)).out ==
        "open|it's a \"file\".csv||$(x) #1|a\\b|");
  CHECK(split_words("  step 2  # twice") == Words{"step", "2"});
  CHECK_THROWS_WITH(split_words("open 'a"), Contains("not closed"));
}

TEST_CASE("options read back from their words") {
  FitOptions options{{"data.csv"}};
  apply_options(
      options,
      parse_options(split_words(
          R"(--columns 'a\,b,c' -k=5 --stop em:shift:0.5 --stop never --missing -1 --reg 0 --seed 18446744073709551615)")));
  CHECK(options.columns == std::vector<std::string>{"a,b", "c"});
  const Words words = words_of(options);
  FitOptions again{{words[0]}};
  apply_options(again, parse_options(std::span(words).subspan(1)));
  CHECK((again == options));
}

TEST_CASE("arguments go to their fields in the order in which they are written") {
  CHECK(parsed<cmd::StepBy, PlaybackCommand>("back 3").half_steps == -3);
  CHECK(parsed<cmd::GoToIteration, PlaybackCommand>("goto em:4").stage == Stage::em);
  CHECK(parsed<cmd::MoveMean, EditCommand>("move selected 1 2") == cmd::MoveMean{std::nullopt, {1, 2}});
  CHECK(parsed<cmd::SetCovariance, EditCommand>("shape 7 1 2 3") == cmd::SetCovariance{7, 1, 2, 3});
  const auto erase = parsed<cmd::Erase, PaintCommand>("erase 1 2 3 4 5 6");
  CHECK(erase.radii == cmd::Place{1, 2});
  CHECK(erase.places == std::vector<cmd::Place>{{3, 4}, {5, 6}});
  const auto open = parsed<cmd::Open, FileCommand>("open w.kstep --threads 2 --data moved.csv --copy");
  CHECK(open.data_path == "moved.csv");
  CHECK(open.as_copy);
  CHECK(open.options.size() == 1);
}

TEST_CASE("a command that could never be carried out is refused when it is parsed") {
  const auto [line, words] =
      GENERATE(table<std::string, std::string>({{"stpe", "step"},
                                                {"step 1 2", "Write: step [N]"},
                                                {"move 1 2", "Write: move CLUSTER X Y"},
                                                {"dot 1 2 3", "Write: dot"},
                                                {"select", "Write: select"},
                                                {"zoom 2 1", "Write: zoom FACTOR [X Y]"},
                                                {"show elipses", "ellipses"},
                                                {"set --reg much", "--reg"},
                                                {"set -k", "needs a value"},
                                                {"render a.bmp", ".png"},
                                                {"draft add 1 2", "move"}}));
  CHECK_THROWS_WITH(parse_command(split_words(line)), Contains(words));
}

TEST_CASE("no key has two meanings") {
  for (const Action& action : actions()) {
    for (const std::string& key : action.keys) CHECK(action_for_key(key) == &action);
  }
}

}  // namespace
}  // namespace kstep::test
