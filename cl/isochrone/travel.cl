// Where one can travel, and how points join it. Times are whole milliseconds, from 0 to NEVER.
//   FRICTION  1 for a raster, whose nodes are its cells; 0 for a network
//   ARCS      of each node: 4 in a network, 8 or 16 on a raster
// src/isochrone/access/travel.hpp describes the arrays.

#include "common/launch.cl"

#define NEVER 0x7fffffffu
#define NO_NODE 0xffffffffu

typedef struct {
    __global const uint* arcs;
    uint nodes;
    uint width;
    // Every arc is turned round.
    uint backward;
} Travel;

#define TRAVEL_PARAMETERS __global const uint *arcs, uint nodes, uint width, uint backward
#define TRAVEL                                                                                     \
    { arcs, nodes, width, backward }

typedef struct {
    uint head;
    uint outward;
    uint inward;
} Arc;

#if FRICTION

INLINE Arc arc_of(Travel travel, uint node, uint number) {
    // A digit for each step, from the right: its rows, and its columns plus 2.
    const uint step = number % (ARCS / 2);
    const uint offset =
        (0x12211110u >> 4 * step & 15) * travel.width + (0x01341323u >> 4 * step & 15) - 2;
    const uint head = number == step ? node + offset : node - offset;
    const uint owner = number == step ? node : head;
    const uint time = head < travel.nodes ? travel.arcs[(ulong)owner * (ARCS / 2) + step] : NEVER;
    const Arc arc = {time == NEVER ? NO_NODE : head, time, time};
    return arc;
}

typedef uint Anchor;
#define ENDS 1
#define END_NODE(anchor, end) (*(anchor))
#define END_TIME(anchor, end, arriving) 0

#else

INLINE Arc arc_of(Travel travel, uint node, uint number) {
    const uint3 words = vload3((ulong)node * ARCS + number, travel.arcs);
    const Arc arc = {words.x, travel.backward ? words.z : words.y,
                     travel.backward ? words.y : words.z};
    return arc;
}

typedef struct {
    uint segment;
    uint gap;
    uint nodes[2];
    uint leave[2];
    uint arrive[2];
    uint along[2];
    ulong fraction;
    uint position[4];
} Anchor;

#define ENDS 2
#define END_NODE(anchor, end) ((anchor)->nodes[end])
#define END_TIME(anchor, end, arriving) ((arriving) ? (anchor)->arrive[end] : (anchor)->leave[end])

// Between two points of one segment, without passing a node.
INLINE uint direct_time(__global const Anchor* from, __global const Anchor* to) {
    // Positions count 32 to the millimetre.
    const uint3 apart =
        min(abs(as_int3(vload3(0, from->position) - vload3(0, to->position))), (uint3)33);
    if (apart.x * apart.x + apart.y * apart.y + apart.z * apart.z <= 32 * 32) {
        return 0;
    }
    const uint way = to->fraction < from->fraction;
    const uint along = from->fraction == to->fraction ? 0
                       : from->along[way] == NEVER    ? NEVER
                                                      : abs_diff(from->along[way], to->along[way]);
    return min(min(from->gap + to->gap, NEVER) + along, NEVER);
}

#endif
