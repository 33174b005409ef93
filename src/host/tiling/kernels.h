/* Kernels that list the elements, entries and rows of tiles. */
#ifndef COLORSCHED_TILING_KERNELS_H
#define COLORSCHED_TILING_KERNELS_H

#include "colorsched/detail/tiles/layout.h"
#include "sets/read_kernels.h"

enum { SKIP = COLORSCHED_DETAIL_SKIP };

/* Tiles as ranges of places. Some may be empty. */
typedef struct tiling {
  lists sets;
  int32_t n_tiles;
  int32_t max_entries; /* any tile with more is oversized */
  int32_t unit_size;   /* the arity if the units are elements, and 1 if they are entries */
  colorsched_detail_tile *tiles;
  const int32_t *elements; /* per place; NULL for the input order */
  int32_t *entry_start;    /* per place, and one more; NULL at a fixed arity */
  const int32_t *units;    /* NULL for the input order */
} tiling;

PORTABLE int32_t entry_at_place(const tiling *of, int32_t place) {
  return of->entry_start ? of->entry_start[place] : place * of->sets.max_arity;
}

PORTABLE uint32_t element_at_place(const tiling *of, int32_t place) {
  return (uint32_t)(of->elements ? of->elements[place] : place);
}

typedef struct outline_task {
  tiling out;
  uint32_t n_groups;
  const uint32_t *first_place; /* per group of elements, and one more */
  uint32_t *first_tile;        /* likewise; NULL if no group is divided */
} outline_task;

PORTABLE void list_arities(const outline_task *task) {
  GLOBAL_EACH(place, task->out.sets.n_elements)
    task->out.entry_start[place] =
        lists_arity(&task->out.sets, element_at_place(&task->out, (int32_t)place));
}
KERNEL(list_arities, outline_task, ALONE)

PORTABLE colorsched_detail_tile outline_group(const outline_task *task, uint32_t group) {
  int32_t first = (int32_t)task->first_place[group];
  int32_t end = (int32_t)task->first_place[lesser(group + 1, task->n_groups)];
  int32_t entry = entry_at_place(&task->out, first);
  colorsched_detail_tile tile = {
      first, end - first, entry, entry_at_place(&task->out, end) - entry, 0, 0};
  return tile;
}

PORTABLE void count_parts(const outline_task *task) {
  GLOBAL_EACH(group, task->n_groups)
    task->first_tile[group] =
        1 + (outline_group(task, group).n_entries - 1) / task->out.max_entries;
}
KERNEL(count_parts, outline_task, ALONE)

PORTABLE void outline_tiles(const outline_task *task) {
  GLOBAL_EACH(number, task->out.n_tiles) {
    uint32_t group = task->first_tile ? group_at(task->first_tile, task->n_groups, number) : number;
    colorsched_detail_tile tile = outline_group(task, group);
    if (task->first_tile && group < task->n_groups) {
      uint32_t done = (number - task->first_tile[group]) * task->out.max_entries;
      tile.first_entry += (int32_t)done;
      tile.n_entries = (int32_t)lesser(tile.n_entries - done, task->out.max_entries);
    }
    task->out.tiles[number] = tile;
  }
}
KERNEL(outline_tiles, outline_task, ALONE)

PORTABLE void list_units(const tiling *of, uint32_t number, char *workspace) {
  (void)workspace;
  colorsched_detail_tile tile = of->tiles[number];
  int32_t *units = (int32_t *)of->units;
  if (tile.n_elements == 1) { /* it may be long, or only a part */
    int32_t shift = first_entry_of(&of->sets, element_at_place(of, tile.first_element)) -
                    entry_at_place(of, tile.first_element);
    TEAM_EACH(i, tile.n_entries)
      units[tile.first_entry + i] = tile.first_entry + i + shift;
    return;
  }
  TEAM_EACH(i, tile.n_elements) {
    uint32_t element = element_at_place(of, tile.first_element + i);
    int32_t *to = units + entry_at_place(of, tile.first_element + i);
    for (int32_t corner = 0, n = lists_arity(&of->sets, element); corner < n; corner++)
      to[corner] = first_entry_of(&of->sets, element) + corner;
  }
}
TEAM_KERNEL(list_units, tiling)

typedef struct tile_facts {
  uint32_t n_touched;
  uint32_t most_tiles; /* on one row */
  uint32_t most_rows;  /* in one tile */
} tile_facts;

/* Each tile's distinct rows, in ascending order. An oversized one just lists those of its entries,
 * and counts for nothing but most_rows. */
typedef struct listed_tiles {
  tiling of;
  uint32_t *start;   /* per tile, and one more: how many rows those before it list */
  int32_t *rows;     /* a tile's lie from its first entry on */
  uint16_t *local;   /* per entry in tile order: its row's number in the tile, or SKIP */
  uint32_t *n_tiles; /* per row */
  tile_facts *facts;
} listed_tiles;

PORTABLE void copy_rows(const tiling *of, const colorsched_detail_tile *tile, int32_t *rows) {
  uint32_t size = (uint32_t)of->unit_size;
  uint32_t first = (uint32_t)tile->first_entry / size;
  TEAM_EACH(i, tile->n_entries) {
    uint32_t unit = (uint32_t)i / size;
    rows[i] =
        of->sets
            .rows[((of->units ? (uint32_t)of->units[first + unit] : first + unit) - unit) * size +
                  i];
  }
}

/* Adds the row to a hash table of rows plus 1, if it is new. */
PORTABLE uint32_t cell_of_row(uint32_t *cells, uint32_t size, int32_t row) {
  for (uint32_t cell = scale_below(scramble((uint32_t)row), size);;
       cell = cell + 1 < size ? cell + 1 : 0) {
    uint32_t held = team_claim(cells + cell, (uint32_t)row + 1);
    if (!held || held == (uint32_t)row + 1)
      return cell;
  }
}

static inline size_t numbering_bytes(int32_t max_entries) { return 32 + 15 * (size_t)max_entries; }

PORTABLE void number_rows(const listed_tiles *out, uint32_t number, char *workspace) {
  colorsched_detail_tile tile = out->of.tiles[number];
  int32_t *listed = out->rows + tile.first_entry;
  int32_t n = tile.n_entries;
  if (n > out->of.max_entries) {
    copy_rows(&out->of, &tile, listed);
    if (team_rank() == 0)
      global_max(&out->facts->most_rows, out->start[number] = (uint32_t)n);
    return;
  }
  uint32_t n_cells = leader_cells((uint32_t)n);
  tile_facts *own = (tile_facts *)workspace;
  uint32_t *cells = (uint32_t *)(own + 1);
  int32_t *rows = (int32_t *)(cells + n_cells);
  uint16_t *cell_of = (uint16_t *)(rows + n);
  uint16_t *local_of = cell_of + n;
  copy_rows(&out->of, &tile, rows);
  TEAM_EACH(word, (int32_t)(n_cells + sizeof *own / sizeof *cells))
    ((uint32_t *)workspace)[word] = 0;
  team_sync();
  TEAM_EACH(i, n)
    cell_of[i] = rows[i] < 0 ? (uint16_t)SKIP : (uint16_t)cell_of_row(cells, n_cells, rows[i]);
  team_sync();
  TEAM_EACH(cell, (int32_t)n_cells)
    if (cells[cell])
      rows[team_add(&own->most_rows, 1)] = (int32_t)cells[cell] - 1;
  team_sync();
  uint32_t n_rows = own->most_rows;
  team_sort(rows, n_rows, listed);
  team_sync();
  TEAM_EACH(i, (int32_t)n_rows) {
    uint32_t n_before = global_add(out->n_tiles + rows[i], 1);
    local_of[cell_of_row(cells, n_cells, listed[i] = rows[i])] = (uint16_t)i;
    team_add(&own->n_touched, !n_before);
    team_max(&own->most_tiles, n_before + 1);
  }
  team_sync();
  TEAM_EACH(i, n)
    out->local[tile.first_entry + i] = cell_of[i] == SKIP ? (uint16_t)SKIP : local_of[cell_of[i]];
  if (team_rank() == 0) {
    global_add(&out->facts->n_touched, own->n_touched);
    global_max(&out->facts->most_tiles, own->most_tiles);
    global_max(&out->facts->most_rows, out->start[number] = n_rows);
  }
}
TEAM_KERNEL(number_rows, listed_tiles)

/* The tiles' rows end to end. */
typedef struct pack_task {
  listed_tiles from;
  int32_t *rows;
  int32_t *tile; /* per listed row; if NULL, the rows get the caller's numbers */
} pack_task;

PORTABLE void pack_rows(const pack_task *task, uint32_t number, char *workspace) {
  (void)workspace;
  const listed_tiles *from = &task->from;
  const int32_t *rows = from->rows + from->of.tiles[number].first_entry;
  uint32_t first = from->start[number];
  TEAM_EACH(i, (int32_t)(from->start[number + 1] - first)) {
    task->rows[first + i] = task->tile ? rows[i] : lists_caller_row(&from->of.sets, rows[i]);
    if (task->tile)
      task->tile[first + i] = (int32_t)number;
  }
}
TEAM_KERNEL(pack_rows, pack_task)

#endif
