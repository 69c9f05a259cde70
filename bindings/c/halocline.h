// Halo exchange, exact sums and field files for C, on your own arrays and communicator. docs/c.md is the manual.
//
// Call it between MPI_Init and MPI_Finalize, from one thread at a time. A function that returns an int gives
// HALOCLINE_OK or an error. An array that has "a number for each axis" has as many as the grid has dimensions.

#ifndef HALOCLINE_H
#define HALOCLINE_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-avoid-c-arrays)

// ---- Errors

enum {
  HALOCLINE_OK = 0,
  HALOCLINE_FAILED = 1,     ///< Something failed while running.
  HALOCLINE_BAD_INPUT = 2,  ///< An argument or a file is wrong.
};

/// The cause of this thread's last error. It lasts until the next.
const char* halocline_error_message(void);
/// Unless `status` is HALOCLINE_OK, prints that message and ends the whole job.
void halocline_check(int status);

// ---- Arrays

enum { HALOCLINE_MAX_DIMENSIONS = 3, HALOCLINE_MAX_RANK = 6 };

/// A kind of number, by NumPy's letter, and its size.
typedef int32_t halocline_type;
#define HALOCLINE_TYPE(kind, bytes) ((halocline_type)(kind) << 24 | (halocline_type)(bytes))
#define HALOCLINE_FLOAT HALOCLINE_TYPE('f', 4)
#define HALOCLINE_DOUBLE HALOCLINE_TYPE('f', 8)
#define HALOCLINE_FLOAT_COMPLEX HALOCLINE_TYPE('c', 8)
#define HALOCLINE_DOUBLE_COMPLEX HALOCLINE_TYPE('c', 16)
#define HALOCLINE_BOOL HALOCLINE_TYPE('b', sizeof(bool))
#define HALOCLINE_INT HALOCLINE_SIGNED(int)
#define HALOCLINE_SIGNED(type) HALOCLINE_TYPE('i', sizeof(type))
#define HALOCLINE_UNSIGNED(type) HALOCLINE_TYPE('u', sizeof(type))
/// Any other type, such as a struct. It can be exchanged, but not accumulated, summed or stored.
#define HALOCLINE_BYTES_OF(type) HALOCLINE_TYPE('V', sizeof(type))

typedef struct halocline_boundary halocline_boundary;

/// Says where an array of yours is. You may change its members, as to swap two buffers' `data`.
typedef struct halocline_array {
  void* data;
  halocline_type type;
  int rank;
  int64_t extents[HALOCLINE_MAX_RANK];
  int64_t stride_bytes[HALOCLINE_MAX_RANK];
  const halocline_boundary* boundary;  ///< If not null, an exchange also fills the ghosts beyond walls.
  bool components_first;               ///< A cell's components are the leading indices, not the trailing ones.
} halocline_array;

/// An array without gaps, whose last index runs fastest.
halocline_array halocline_array_of(void* data, halocline_type type, int rank, const int64_t* extents);

// ---- Grids

typedef struct halocline_grid halocline_grid;

enum { HALOCLINE_SAME_WIDTH = -1 };

/// The same on every rank. Null stands for the defaults. Begin with `halocline_grid_defaults()`, since not all are 0.
typedef struct halocline_grid_options {
  int64_t halo_width[HALOCLINE_MAX_DIMENSIONS];   ///< 1 by default.
  int64_t lower_width[HALOCLINE_MAX_DIMENSIONS];  ///< In place of that on one side, unless HALOCLINE_SAME_WIDTH.
  int64_t upper_width[HALOCLINE_MAX_DIMENSIONS];
  int64_t blocks[HALOCLINE_MAX_DIMENSIONS];  ///< Along each axis, one a rank; 0 leaves the choice to the grid.
  bool periodic[HALOCLINE_MAX_DIMENSIONS];
  bool corners;            ///< Exchange edges and corners too, not only faces.
  bool ghosts_past_edges;  ///< Fields have ghosts also where no cell lies beyond; true by default.
  bool node_aware;         ///< Deal the blocks so that the least crosses the network; true by default.
  bool fortran_order;      ///< The first index runs fastest: in `halocline_grid_field`, and in files.
  bool from_defaults;      ///< Options without it are refused.
} halocline_grid_options;

halocline_grid_options halocline_grid_defaults(void);

/// The cells from `lo` up to, but not including, `hi`, in global indices from 0.
typedef struct halocline_box {
  int64_t lo[HALOCLINE_MAX_DIMENSIONS];
  int64_t hi[HALOCLINE_MAX_DIMENSIONS];
} halocline_box;

typedef struct halocline_grid_info {
  int dimensions;
  halocline_box block;     ///< The rank's own cells.
  halocline_box padded;    ///< Those that a field holds, with its ghosts.
  halocline_box interior;  ///< The own cells that may be updated while an exchange is in flight.
} halocline_grid_info;

/// Collective. Cuts a grid of these `extents` into a block for each rank.
int halocline_grid_create(MPI_Comm comm, int dimensions, const int64_t* extents, const halocline_grid_options* options,
                          halocline_grid** grid);
/// Collective. For a program that has cut its grid already: this rank has the cells from `lo` up to `hi`.
int halocline_grid_from_own_block(MPI_Comm comm, int dimensions, const int64_t* lo, const int64_t* hi,
                                  const halocline_grid_options* options, halocline_grid** grid);
/// The same blocks, for points that lie between the cells along these `axes`.
int halocline_grid_staggered(const halocline_grid* grid, const bool* axes, halocline_grid** staggered);
int halocline_grid_get_info(const halocline_grid* grid, halocline_grid_info* info);
/// An array without gaps for the padded block. With more than one component, those are its last index.
halocline_array halocline_grid_field(const halocline_grid* grid, void* data, halocline_type type, int components);
/// The part of a field that is the rank's own.
int halocline_grid_own_points(const halocline_grid* grid, const halocline_array* field, halocline_array* own);
/// This and the other `free` functions are collective, take null too, and leave null. A plan outlives its grid.
void halocline_grid_free(halocline_grid** grid);

// ---- Index lists

typedef struct halocline_index_map halocline_index_map;

/// Collective. A field has first the owned items and then the needed ones, each in the order given.
int halocline_index_map_create(MPI_Comm comm, int64_t owned_count, const int64_t* owned_ids, int64_t needed_count,
                               const int64_t* needed_ids, halocline_index_map** map);
/// The lowest local index with this id, or -1.
int64_t halocline_index_map_find(const halocline_index_map* map, int64_t id);
/// As `halocline_grid_field`.
halocline_array halocline_index_map_field(const halocline_index_map* map, void* data, halocline_type type,
                                          int components);
void halocline_index_map_free(halocline_index_map** map);

// ---- Boundary conditions

enum {
  HALOCLINE_NO_CONDITION = 0,   ///< The ghosts stay as they are.
  HALOCLINE_VALUE = 1,          ///< Each is the number.
  HALOCLINE_MIRROR = 2,         ///< Each is its mirror image in the wall, times the number, or times 1.
  HALOCLINE_ZERO_GRADIENT = 3,  ///< Each is the outermost point in its line.
};
enum { HALOCLINE_ALL = -1, HALOCLINE_LOWER = 0, HALOCLINE_UPPER = 1 };

/// With no condition anywhere. Neither this nor its `free` is collective.
int halocline_boundary_create(halocline_boundary** boundary);
/// `axis` and `side` may be HALOCLINE_ALL. There is one number, or one for each component, or none.
int halocline_boundary_set(halocline_boundary* boundary, int axis, int side, int condition, int count,
                           const double* numbers);
void halocline_boundary_free(halocline_boundary** boundary);

// ---- Plans

typedef struct halocline_halo halocline_halo;

enum { HALOCLINE_AUTOMATIC = 0, HALOCLINE_WINDOW = 1, HALOCLINE_MESSAGE = 2 };
enum { HALOCLINE_REDUCE_MIN = 0, HALOCLINE_REDUCE_MAX = 1, HALOCLINE_REDUCE_SUM = 2 };

/// The same on every rank. Null, or zeros, stand for the defaults.
typedef struct halocline_halo_options {
  int transport;        ///< Inside a node.
  const char* machine;  ///< The machine file by which HALOCLINE_AUTOMATIC chooses.
  int threads;          ///< Of OpenMP, to pack large faces. By default the calling thread does all.
  bool shifts;          ///< Exchange one axis and direction after another.
} halocline_halo_options;

/// Collective. A step may take any of the `count` fields, or others with their shapes, strides and sizes.
int halocline_halo_create(const halocline_grid* grid, int count, const halocline_array* like,
                          const halocline_halo_options* options, halocline_halo** halo);
int halocline_halo_create_indexed(const halocline_index_map* map, int count, const halocline_array* like,
                                  const halocline_halo_options* options, halocline_halo** halo);
/// From now on only so many layers of ghosts take part, with a number for each axis; null for all.
int halocline_halo_set_depth(halocline_halo* halo, const int64_t* layers);
/// A line for each neighbour: how it is reached, and why. It lasts until the next such call for this plan.
const char* halocline_halo_describe(halocline_halo* halo);
void halocline_halo_free(halocline_halo** halo);

// All ranks name the same fields in the same order. A step that is refused on one rank leaves its neighbours waiting.

/// Fills the ghosts with their owners' values.
int halocline_exchange(halocline_halo* halo, int count, const halocline_array* fields);
/// Combines each ghost into its owner, in an order that depends only on who owns what.
int halocline_accumulate(halocline_halo* halo, int reduction, int count, const halocline_array* fields);

/// The same in two halves. Until the finish, read only the own cells, and write nothing.
int halocline_start(halocline_halo* halo, int count, const halocline_array* fields);
/// Until the finish, do not write the ghosts.
int halocline_start_accumulate(halocline_halo* halo, int reduction, int count, const halocline_array* fields);
/// Lets messages move during a long computation. Never waits.
int halocline_progress(halocline_halo* halo);
int halocline_finish(halocline_halo* halo);

// ---- Sums

/// Collective. The sum of all ranks' elements, exact until one final rounding, and so the same in any layout.
int halocline_sum(MPI_Comm comm, const halocline_array* terms, double* total);

// ---- Files

/// When and where the fields are. Only HDF5 holds this.
typedef struct halocline_stamp {
  int64_t step;
  double time;
  double origin[HALOCLINE_MAX_DIMENSIONS];   ///< The lower corner of the first cell.
  double spacing[HALOCLINE_MAX_DIMENSIONS];  ///< 0 stands for 1.
} halocline_stamp;

/// Collective. Writes the fields' own points, and replaces the file whole or not at all. NAME.h5 gets a dataset for
/// each, and NAME.xmf for ParaView. Any other name is a .npy file of one field. `stamp` may be null, and so may `names`
/// for .npy.
int halocline_write_fields(const halocline_grid* grid, const char* path, int count, const char* const* names,
                           const halocline_array* fields, const halocline_stamp* stamp);
/// Collective. Fills their own points, from a file of any layout. Null `names` stand for a file's only array.
int halocline_read_fields(const halocline_grid* grid, const char* path, int count, const char* const* names,
                          const halocline_array* fields, halocline_stamp* stamp);

// NOLINTEND(modernize-avoid-c-arrays)

#ifdef __cplusplus
}
#endif

#endif
