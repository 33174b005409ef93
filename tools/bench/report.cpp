// The benchmark's table and its JSON lines.
#include "bench.h"

#include <algorithm>
#include <cmath>
#include <jansson.h>

bool wanted(const std::string &variant) { return bench.only.empty() || bench.only.count(variant); }

bool variant_name::needed() const {
  return wanted(name) || wanted(name + "-prefer-l1") || wanted(checks) ||
         std::any_of(summaries.begin(), summaries.end(), wanted);
}

void report::add(const variant_name &variant, double microseconds, int repeats) {
  lines_.push_back({variant.name, microseconds, repeats});
  bench.timed.insert(variant.name);
  for (const std::string &summary : variant.summaries) {
    if (!wanted(summary)) // then some of its variants may be left out
      continue;
    line fastest{summary, microseconds, repeats};
    auto so_far = std::find_if(lines_.begin(), lines_.end(),
                               [&](const line &measured) { return measured.variant == summary; });
    if (so_far != lines_.end()) {
      if (so_far->microseconds <= microseconds)
        fastest = *so_far;
      lines_.erase(so_far);
    }
    lines_.push_back(fastest);
    bench.timed.insert(summary);
  }
}

void report::set_colors(const std::string &variant, int64_t colors) {
  for (line &measured : lines_)
    if (measured.variant == variant)
      measured.colors = colors;
}

void report::set_costs(double plan_seconds, double job_bytes) {
  plan_seconds_ = plan_seconds;
  bytes_ = job_bytes;
}

double report::time_of(const std::string &variant) const {
  for (const line &measured : lines_)
    if (measured.variant == variant)
      return measured.microseconds;
  return 0;
}

void report::print_json(const line &measured) const {
  json_t *object =
      json_pack("{ss ss sf ss}", "case", name_.c_str(), "variant", measured.variant.c_str(),
                "microseconds", measured.microseconds, "device", device_.c_str());
  if (measured.repeats >= 0)
    json_object_set_new(object, "repeats", json_boolean(measured.repeats));
  if (measured.colors)
    json_object_set_new(object, "colors", json_integer(measured.colors));
  if (measured.variant == "colorsched" && bytes_ > 0) {
    json_object_set_new(object, "plan_seconds", json_real(plan_seconds_));
    json_object_set_new(object, "bytes", json_integer(static_cast<json_int_t>(bytes_)));
    json_object_set_new(object, "copy_bytes_per_second", json_real(bench.copy_bytes_per_second));
  }
  json_dumpf(object, stdout, JSON_REAL_PRECISION(5));
  putchar('\n');
  json_decref(object);
}

void report::print() const {
  double baseline = time_of("baseline");
  double ours = time_of("colorsched");
  if (!bench.json)
    printf("%s on %s\n", name_.c_str(), device_.c_str());
  for (const line &measured : lines_) {
    if (bench.json) {
      print_json(measured);
      continue;
    }
    printf("  %-34s %12.1f us", measured.variant.c_str(), measured.microseconds);
    bool is_step = measured.variant.find("-step") != std::string::npos ||
                   measured.variant.rfind("matrix", 0) == 0;
    double rival = is_step ? time_of("baseline-step") : baseline;
    if (rival > 0)
      printf(" %7.2fx", rival / measured.microseconds);
    if (measured.colors)
      printf("  %lld colors", static_cast<long long>(measured.colors));
    puts(measured.repeats < 0 ? "" : measured.repeats ? "  repeats" : "  varies");
  }
  if (!bench.json && bytes_ > 0 && ours > 0 && baseline > 0) {
    printf("  the job's %.0f MB move at %.0f%% of the card's %.2f TB/s copy rate; planning took "
           "%.2f s, ",
           bytes_ / 1e6, 1e8 * bytes_ / ours / bench.copy_bytes_per_second,
           bench.copy_bytes_per_second / 1e12, plan_seconds_);
    if (ours < baseline)
      printf("which %.0f runs repay\n", std::ceil(plan_seconds_ * 1e6 / (baseline - ours)));
    else
      puts("which no number of runs repays");
  }
  if (fflush(stdout))
    give_up(COLORSCHED_ERROR_IO, "cannot write the results");
}
