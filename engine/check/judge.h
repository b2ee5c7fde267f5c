// Grades the steps of one trace, in order.
#pragma once

#include "engine/check/hearing.h"

namespace kstep::check {

class Judge {
 public:
  // Adds to `result`, whose units must be set.
  Judge(const Points& points, const Declared& declared, Result& result);

  void start(const Claim& claim);
  // `next` is the record after this step's, if there is one.
  void step(const Transition& step, const TraceRecord* next);
  // Notes the steps that could hardly be checked, and scores the last record unless there was a fault.
  void finish(const Claim& last);

 private:
  void find_fault(Hearing& hearing, const TraceRecord* next);
  void enter(const Hearing& hearing);
  std::optional<Diagnosis> search(const Evidence& evidence);
  void record_fault(const Hearing& hearing, const Diagnosis& diagnosis);

  const Points& points_;
  const Declared& declared_;
  Result& result_;
  Update update_;
  std::vector<Cluster> carried_;
  std::optional<Mistake> last_mistake_;
  std::vector<size_t> loose_steps_;  // that passed, but with tolerances that near-ties made wide
  // Each search costs many passes, so only the first steps of their kind get one.
  int searches_left_ = 3;
  int tail_searches_left_ = 2;  // among steps that are within tolerance
};

}  // namespace kstep::check
