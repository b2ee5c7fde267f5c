// A question about what is shown, which a worker answers. The newest question wins.
#pragma once

#include "app/workspace/toolkit.h"
#include "app/workspace/worker.h"

namespace kstep {

// What all inquiries have in common.
class AnyInquiry {
 public:
  explicit AnyInquiry(Mailbox& mailbox) : worker_(mailbox) {}

  bool pending() const { return pending_; }
  const Worker& worker() const { return worker_; }

 protected:
  bool pending_ = false;
  std::shared_ptr<const Loaded> loaded_;
  std::shared_ptr<Toolkit> kit_;
  Worker worker_;
};

template <typename Question, typename Answer>
class Inquiry : public AnyInquiry {
 public:
  using AnyInquiry::AnyInquiry;
  using Solver = std::function<Answer(Toolkit&, Progress&)>;

  // Call for every frame; with no question, it forgets. `prepare` is called only if there is work to hand
  // out.
  void ask(const std::shared_ptr<const Loaded>& loaded, std::optional<Question> question,
           const std::function<Solver()>& prepare) {
    if (!question || loaded != loaded_) {
      worker_.cancel();
      answer_.reset();
      settled_.reset();
      if (std::exchange(loaded_, loaded) != loaded) kit_.reset();
    }
    wanted_ = std::move(question);
    pending_ = wanted_ != settled_;
    // A quick task may finish, so that answers keep coming while the question keeps changing.
    if (asked_ != wanted_ && (!pending_ || worker_.progress())) worker_.cancel();
    if (!pending_ || worker_.busy()) return;
    asked_ = wanted_;
    worker_.submit(
        [this, kit = Toolkit::fit_to(kit_, loaded), solve = prepare(),
         asked = asked_](const Worker::Context& context) {
          context.reply(
              [this, asked, answer = std::make_shared<const Answer>(solve(*kit, context.progress))] {
                answer_ = answer;
                settled_ = asked;
              });
        },
        [this] { give_up(); });
  }

  // Leaves the present question unanswered, until it changes.
  void give_up() {
    if (!pending_) return;
    worker_.cancel();
    answer_.reset();
    settled_ = wanted_;
  }

  // It may belong to an earlier question. Null if there is none.
  const std::shared_ptr<const Answer>& latest() const { return answer_; }
  const Answer* current() const { return pending_ ? nullptr : answer_.get(); }

 private:
  std::optional<Question> wanted_;
  std::optional<Question> asked_;
  std::optional<Question> settled_;
  std::shared_ptr<const Answer> answer_;
};

}  // namespace kstep
