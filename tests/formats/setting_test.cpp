// Mentions of settings in messages, and how front ends word them.
#include "engine/base/setting.h"

#include "engine/base/errors.h"
#include "tests/formats/reading.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

// As a form might word it.
std::string as_labels(std::string_view message) {
  return word_mentions(message, [](Setting setting, std::string_view value) {
    return (setting == Setting::header ? "Header: " : "Other: ") + std::string(value);
  });
}

TEST_CASE("a mention becomes a flag on the command line, and a label elsewhere") {
  const std::string message = "Use " + mention(Setting::header, "no") + " or " + mention(Setting::k) + ".";
  CHECK(as_flags(message) == "Use --header no or -k.");
  CHECK(as_labels(message) == "Use Header: no or Other: .");
  CHECK(as_flags(mention(Setting::init, "a=b.csv")) == "--init a=b.csv");
  CHECK(flag_of(Setting::max_iter) == "--max-iter");
  CHECK(flag_of(Setting::data) == "--data");
}

TEST_CASE("a user's text cannot forge a mention") {
  const std::string message = quote(mention(Setting::header, "no"));
  CHECK(as_flags(message) == message);
}

TEST_CASE("an error keeps its mentions in message(), and has flags in what()") {
  const InputError error("Set " + mention(Setting::header, "no"));
  CHECK(as_labels(Problem::of(error).message) == "Set Header: no");
  CHECK(std::string(error.what()) == "Set --header no");
}

TEST_CASE("the readers' notes, faults and errors spell no flag") {
  CHECK_THAT(as_labels(from("1,2,3\n0.1,0.2,0.3\n").notes.at(0)), Contains("use Header: yes."));
  CHECK_THAT(from("x,y\n1,2\n3,4\n5,6o\n").columns[1].fault, !Contains("--"));
  try {
    from("x,y\n");
    FAIL("a table with no rows was read");
  } catch (const InputError& error) {
    CHECK_THAT(as_labels(error.message()), Contains("use Header: no."));
  }
}

}  // namespace
}  // namespace kstep::test
