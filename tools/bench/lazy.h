// Set-up that only some variants need, so that --only skips that of the others.
#ifndef BENCH_LAZY_H
#define BENCH_LAZY_H

#include <functional>
#include <memory>
#include <optional>

// A value that is made on first use. Copies share it.
template <class T> class lazy {
public:
  explicit lazy(std::function<T()> make) : shared_(std::make_shared<state>()) {
    shared_->make = std::move(make);
  }

  T &operator*() const {
    std::optional<T> &value = shared_->value;
    return value ? *value : value.emplace(shared_->make());
  }
  T *operator->() const { return &**this; }

private:
  struct state {
    std::function<T()> make;
    std::optional<T> value;
  };
  std::shared_ptr<state> shared_;
};

#endif
