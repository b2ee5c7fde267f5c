// Verifies another program's k-means or EM from its trace. docs/checking.md gives the rules.
//
// Each record of the trace is recomputed in float64 from the record before it. The folders follow that work:
//   trace/      reads and writes the records.
//   live/       starts a program, and takes its records as they come.
//   replay/     repeats one step in float64, and works out how far rounding could move its result.
//   diagnosis/  grades each step, and searches the known mistakes for one that reproduces a wrong step.
//
// The messages, remedies, conventions and notes in a Result may mention settings (see base/setting.h).
#pragma once

#include <array>

#include "engine/check/trace/record.h"
#include "engine/check/trace/units.h"
#include "engine/cluster/step.h"

namespace kstep::check {

// The conventions that the user says the other program follows. One that is given is enforced. One that is
// left empty is worked out from the trace.
struct Declared {
  std::optional<CovarianceKind> covariance;
  std::optional<double> reg;  // in scaled units
  std::optional<EmptyPolicy> empty;
};

enum class Grade { agrees, rounding, convention, wrong };
inline const std::vector<std::string> kGradeNames = {"agrees", "rounding", "convention", "wrong"};

// The half of an iteration that is wrong: the assignment or E-step, or the update or M-step.
enum class Half { assignment, update };
inline const std::vector<std::string> kHalfNames = {"assignment", "update"};

// One number of a record beside the right one, in the trace's units.
struct Difference {
  enum class Field { means, weights, covariances, sizes, objective };

  Field field = Field::means;
  size_t cluster = 0;
  size_t column = 0;        // of a mean or a covariance
  size_t other_column = 0;  // of a covariance
  double traced = 0;
  double right = 0;
  double tolerance = 0;
};
inline const std::vector<std::string> kFieldNames = {"means", "weights", "covariances", "sizes", "objective"};

// One record of the trace, and its grade. Models are in the dataset's stored units, and a mixture's
// covariances are always k × d × d.
struct CheckedRecord {
  uint64_t line = 0;   // 0 in a .npy
  ModelPtr traced;     // as recorded, so it may hold NaN
  bool usable = true;  // whether `traced` can be drawn and stepped from: finite, and positive definite
  // The correct update of the previous record; null for the start, and after an unusable record.
  ModelPtr right;
  Grade grade = Grade::agrees;
  std::string cause;  // of a wrong step
  std::string message;

  // These describe the correct assignment before this update, and are set only if `right` is.
  std::vector<uint64_t> sizes;
  std::optional<double> objective;  // in scaled units
  uint64_t near_ties = 0;           // rows that rounding may give to another cluster
  std::optional<Difference> worst;  // the parameter that uses the largest fraction of its tolerance
};

// The rows that a fault affects. They are numbered as the other program saw them, without the skipped rows.
struct WrongRows {
  static constexpr size_t kMostListed = 10000;
  static constexpr size_t kMostBuckets = 64;

  uint64_t count = 0;
  bool inferred = false;  // they follow from the cause, and not from labels in the trace
  // Ascending: all of them, or an even sample that includes the first and the last.
  std::vector<uint32_t> points;
  uint64_t bucket_length = 1;
  std::vector<uint64_t> by_bucket;
  std::array<uint64_t, 32> modulo_32{};
  std::array<uint64_t, 256> modulo_256{};
};

// The details of the first wrong record.
struct Fault {
  static constexpr size_t kMostDifferences = 20;

  size_t iteration = 0;
  std::string remedy;
  std::vector<std::string> broken;      // the invariants that the record breaks
  std::vector<Difference> differences;  // those farthest beyond their tolerance
  std::vector<size_t> clusters;         // every cluster with a wrong number or label
  std::vector<size_t> columns;
  WrongRows rows;
  std::optional<Half> half;               // empty where the trace cannot tell
  std::vector<std::string> other_causes;  // those that fit the record as well as the one that is named
};

// How good the last record is, when every step is right. Scores are in scaled units.
struct Ending {
  double score = 0;
  bool converged = false;
  std::vector<double> restarts;  // the scores of kstep's own runs, once `rank_among_restarts` has made them
  size_t better_restarts = 0;    // how many of them beat `score` by more than rounding
};

// How the program ended, if kstep started it.
struct ProgramEnd {
  std::string words;    // "exited with status 1"
  bool failed = false;  // it crashed, hung, or exited with a status other than 0
};

struct Result {
  std::vector<CheckedRecord> records;  // the start, and then one for each iteration
  std::optional<Fault> fault;
  std::optional<Ending> ending;
  Settings settings;                     // covariance and reg as declared or found; empty only as declared
  std::vector<std::string> conventions;  // those that were found, in words
  Units units;                           // of the trace
  std::vector<std::string> notes;
  std::optional<ProgramEnd> program_end;

  bool is_mixture() const { return settings.model == ModelKind::gmm; }
};

// Throws an InputError if the trace is malformed or does not fit the data. Holds the points in double.
Result check_trace(const Dataset& data, const std::string& path, const Declared& declared,
                   Progress& progress);

// Fits the data from `count` k-means++ starts, and adds their scores to `result.ending`. Does nothing after a
// fault.
void rank_among_restarts(Result& result, size_t count, uint64_t seed, FitContext& fit_context);

// Writes the first fault's step as a test of a few thousand rows. Returns a sentence on what it wrote.
std::string write_fixture(const std::string& folder, const Result& result, const Dataset& data,
                          Progress& progress);
// The files that `write_fixture` may write.
std::vector<std::string> fixture_paths(const std::string& folder);
// Throws an InputError unless the folder is new or empty, so that a fixture replaces nothing.
void require_fixture_folder(const std::string& folder);

// "iteration 1: the means match leaving out the last 211 rows (n mod 256)", or "every step is right; …"
std::string headline(const Result& result);
// "the assignment", "the M-step"
std::string half_words(const Result& result, Half half);
// The entry that differs, as in "covariance 2, 'x' × 'y'".
std::string title_of(const Difference& difference, const Dataset& data);
// These two are for the command line, and word the settings that they mention as flags.
std::string as_text(const Result& result, const Dataset& data);
std::string as_json(const Result& result, const Dataset& data);
std::string json_string(const std::string& text);  // with its quotes

}  // namespace kstep::check
