// Internal: what an assembler knows of its element.
#ifndef COLORSCHED_DETAIL_STRANDS_TURNS_HPP
#define COLORSCHED_DETAIL_STRANDS_TURNS_HPP

#include "../call.h"
#include "../scalars.hpp"
#include "layout.h"

namespace colorsched::detail {

struct assembly_job {
  colorsched_detail_strands tables;
  colorsched_detail_sets sets;
  int *flags;

  explicit assembly_job(const colorsched_detail_call &call)
      : tables(*static_cast<const colorsched_detail_strands *>(call.tables)), sets(call.sets),
        flags(static_cast<int *>(call.scratch)) {}
};

struct assembly {
  const assembly_job *job;
  int element;
  bool has_waited; // for the strand's predecessors

  COLORSCHED_DETAIL_BOTH int turn(int corner) const {
    const uint8_t *turns = job->tables.turns;
    if (corner >= colorsched_detail_arity(&job->sets, element))
      return COLORSCHED_DETAIL_NO_TURN;
    return turns ? turns[colorsched_detail_first(&job->sets, element) + corner] : 0;
  }
};

} // namespace colorsched::detail

#endif
