// An array on either device, and what it held at first.
#ifndef TESTS_PLACED_HPP
#define TESTS_PLACED_HPP

#include "support/quick_case.h"
#include "support/suite.h"

#include <vector>

template <class T> class placed {
public:
  placed(std::vector<T> from, colorsched_device device) : held_(std::move(from)), device_(device) {
    held_.emplace_back();
    data_ = static_cast<T *>(placed_copy(held_.data(), held_.size() * sizeof(T), device));
  }
  placed(const placed &) = delete;
  ~placed() { colorsched_device_free(device_, data_); }

  T *get() const { return data_; }
  void assert_equals(const std::vector<T> &expected) const {
    ck_assert_uint_eq(expected.size() + 1, held_.size());
    assert_holds(device_, data_, expected.data(), expected.size() * sizeof(T) / 4);
  }
  void assert_unchanged() const {
    assert_holds(device_, data_, held_.data(), held_.size() * sizeof(T) / 4);
  }

private:
  std::vector<T> held_;
  colorsched_device device_;
  T *data_;
};

#endif
