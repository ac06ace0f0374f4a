#include "mpi/api/topologies.h"

#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/coll/internal.h"
#include "mpi/coll/new_communicators.h"

// Ranks are never reordered.
namespace limpid::api {

using namespace mpi;
using Ints = std::span<const int>;

namespace {

const Topology& TopologyOf(const Communicator& comm, int kind) {
  if (comm.topology && comm.topology->kind == kind) return *comm.topology;
  RaiseArgument(MPI_ERR_TOPOLOGY, "comm", "has no ",
                kind == MPI_CART    ? "Cartesian"
                : kind == MPI_GRAPH ? "graph"
                                    : "distributed graph",
                " topology");
}

void RequireRanks(Ints ranks, const char* name, int size) {
  for (const int rank : ranks) {
    if (rank < 0 || rank >= size)
      RaiseArgument(MPI_ERR_RANK, name, "has the rank ", rank, ", but the topology has ",
                    Plural(size, "rank"));
  }
}

void ReturnPrefix(Ints values, std::span<int> out) {
  std::ranges::copy(values.first(std::min(values.size(), out.size())), out.begin());
}

void ReturnPerDimension(Ints values, std::span<int> out) {
  if (out.size() < values.size())
    RaiseArgument(MPI_ERR_ARG, "maxdims", "is ", out.size(), ", but the grid has ", values.size(),
                  " dimensions");
  ReturnPrefix(values, out);
}

int RanksInGrid(Ints dims, const Communicator& comm) {
  int64_t ranks = 1;
  for (const int size : dims) {
    if (size < 1) RaiseArgument(MPI_ERR_DIMS, "dims", "has ", size, ", which is not positive");
    ranks *= size;
    if (ranks > comm.size())
      RaiseArgument(MPI_ERR_ARG, "dims", "needs more than the ", Plural(comm.size(), "rank"),
                    " of ", comm.Describe());
  }
  return static_cast<int>(ranks);
}

Ints EdgesOfGraph(Ints index, const int* edges, const Communicator& comm) {
  if (std::ssize(index) > comm.size())
    RaiseArgument(MPI_ERR_ARG, "nnodes", "is ", index.size(), ", but ", comm.Describe(), " has ",
                  Plural(comm.size(), "rank"));
  if (!std::ranges::is_sorted(index) || (!index.empty() && index[0] < 0))
    RaiseArgument(MPI_ERR_ARG, "index", "must count the edges so far, and so never fall");
  const Ints checked = arg::Array(edges, "edges", index.empty() ? 0 : index.back());
  RequireRanks(checked, "edges", static_cast<int>(index.size()));
  return checked;
}

Ref<Communicator> FirstRanks(Communicator& comm, size_t count) {
  const Ints members = comm.group().members().first(count);
  return coll::Subset(comm, *comm.group().Derived({members.begin(), members.end()}));
}

MPI_Comm PublishWith(Communicator& comm, Topology topology) {
  comm.topology = std::make_shared<Topology>(std::move(topology));
  return Publish(comm);
}

// Empty for MPI_UNWEIGHTED.
Ints Weights(const int* weights, const char* name, size_t count) {
  if (weights == MPI_UNWEIGHTED || count == 0) return {};
  if (weights == MPI_WEIGHTS_EMPTY)
    RaiseArgument(MPI_ERR_ARG, name, "is MPI_WEIGHTS_EMPTY, but there are edges");
  const Ints checked = arg::Array(weights, name, static_cast<Count>(count));
  for (const int weight : checked) arg::Length(weight, name);
  return checked;
}

MPI_Comm DistributedGraph(Communicator& parent, const Info& info, Topology topology) {
  const Ref comm = coll::Duplicate(parent);
  comm->hints.Adopt(info);
  return PublishWith(*comm, std::move(topology));
}

}  // namespace

void Topo_test(Communicator& comm, int& status) {
  status = comm.topology ? comm.topology->kind : MPI_UNDEFINED;
}

void Dims_create(int nnodes, std::span<int> dims) {
  if (nnodes < 1) RaiseArgument(MPI_ERR_ARG, "nnodes", "is ", nnodes, ", but must be positive");
  int rest = nnodes;
  for (const int size : dims) {
    if (size < 0 || (size != 0 && rest % size != 0))
      RaiseArgument(MPI_ERR_DIMS, "dims", "has ", size, ", which leaves no way to multiply to ",
                    nnodes);
    if (size != 0) rest /= size;
  }
  const auto open = static_cast<int>(std::ranges::count(dims, 0));
  if (open == 0 && rest != 1) RaiseArgument(MPI_ERR_DIMS, "dims", "does not multiply to ", nnodes);
  const std::vector<int> factors = BalancedFactors(rest, open);
  auto factor = factors.begin();
  for (int& size : dims) {
    if (size == 0) size = *factor++;
  }
}

void Cart_create(Communicator& comm_old, Ints dims, Ints periods, int /*reorder*/,
                 MPI_Comm& comm_cart) {
  Grid grid{{dims.begin(), dims.end()}, {}};
  for (const int periodic : periods) grid.periodic.push_back(periodic != 0);
  const Ref comm = FirstRanks(comm_old, RanksInGrid(dims, comm_old));
  comm_cart = comm ? PublishWith(*comm, Topology::Cartesian(grid, comm->rank())) : MPI_COMM_NULL;
}

void Cart_map(Communicator& comm, Ints dims, Ints /*periods*/, int& newrank) {
  newrank = comm.rank() < RanksInGrid(dims, comm) ? comm.rank() : MPI_UNDEFINED;
}

void Cartdim_get(Communicator& comm, int& ndims) {
  ndims = static_cast<int>(TopologyOf(comm, MPI_CART).grid.sizes.size());
}

void Cart_get(Communicator& comm, std::span<int> dims, std::span<int> periods,
              std::span<int> coords) {
  const Grid& grid = TopologyOf(comm, MPI_CART).grid;
  ReturnPerDimension(grid.sizes, dims);
  ReturnPerDimension(grid.periodic, periods);
  ReturnPerDimension(grid.CoordinatesOf(comm.rank()), coords);
}

void Cart_coords(Communicator& comm, int rank, std::span<int> coords) {
  const Grid& grid = TopologyOf(comm, MPI_CART).grid;
  RequireRanks({&rank, 1}, "rank", comm.size());
  ReturnPerDimension(grid.CoordinatesOf(rank), coords);
}

void Cart_rank(Communicator& comm, const int* coords, int& rank) {
  const Grid& grid = TopologyOf(comm, MPI_CART).grid;
  const Ints coordinates = arg::Array(coords, "coords", std::ssize(grid.sizes));
  int found = 0;
  for (size_t i = 0; i < coordinates.size(); ++i) {
    found = grid.Shifted(found, i, coordinates[i]);
    if (found == MPI_PROC_NULL) {
      RaiseArgument(MPI_ERR_ARG, "coords", "has ", coordinates[i], " in dimension ", i,
                    ", which is not periodic and has the size ", grid.sizes[i]);
    }
  }
  rank = found;
}

void Cart_shift(Communicator& comm, int direction, int disp, int& rank_source, int& rank_dest) {
  const Grid& grid = TopologyOf(comm, MPI_CART).grid;
  if (direction < 0 || direction >= std::ssize(grid.sizes))
    RaiseArgument(MPI_ERR_ARG, "direction", "is ", direction, ", but the grid has ",
                  Plural(std::ssize(grid.sizes), "dimension"));
  rank_source = grid.Shifted(comm.rank(), direction, -int64_t{disp});
  rank_dest = grid.Shifted(comm.rank(), direction, disp);
}

void Cart_sub(Communicator& comm, const int* remain_dims, MPI_Comm& newcomm) {
  const Grid& grid = TopologyOf(comm, MPI_CART).grid;
  const Ints remains = arg::Array(remain_dims, "remain_dims", std::ssize(grid.sizes));
  const std::vector<int> coordinates = grid.CoordinatesOf(comm.rank());
  Grid part;
  int color = 0;
  for (size_t i = 0; i < remains.size(); ++i) {
    if (remains[i] == 0) {
      color = color * grid.sizes[i] + coordinates[i];
    } else {
      part.sizes.push_back(grid.sizes[i]);
      part.periodic.push_back(grid.periodic[i]);
    }
  }
  const Ref slice = coll::Split(comm, color, 0);
  newcomm = PublishWith(*slice, Topology::Cartesian(part, slice->rank()));
}

void Graph_create(Communicator& comm_old, Ints index, const int* edges, int /*reorder*/,
                  MPI_Comm& comm_graph) {
  const Ints checked = EdgesOfGraph(index, edges, comm_old);
  const Ref comm = FirstRanks(comm_old, index.size());
  comm_graph =
      comm ? PublishWith(*comm, Topology::Graph(index, checked, comm->rank())) : MPI_COMM_NULL;
}

void Graph_map(Communicator& comm, Ints index, const int* edges, int& newrank) {
  EdgesOfGraph(index, edges, comm);
  newrank = comm.rank() < std::ssize(index) ? comm.rank() : MPI_UNDEFINED;
}

void Graphdims_get(Communicator& comm, int& nnodes, int& nedges) {
  nedges = static_cast<int>(TopologyOf(comm, MPI_GRAPH).edges.size());
  nnodes = comm.size();
}

void Graph_get(Communicator& comm, std::span<int> index, std::span<int> edges) {
  const Topology& graph = TopologyOf(comm, MPI_GRAPH);
  ReturnPrefix(graph.index, index);
  ReturnPrefix(graph.edges, edges);
}

void Graph_neighbors_count(Communicator& comm, int rank, int& nneighbors) {
  RequireRanks({&rank, 1}, "rank", comm.size());
  nneighbors = static_cast<int>(TopologyOf(comm, MPI_GRAPH).NeighborsInGraph(rank).size());
}

void Graph_neighbors(Communicator& comm, int rank, std::span<int> neighbors) {
  RequireRanks({&rank, 1}, "rank", comm.size());
  ReturnPrefix(TopologyOf(comm, MPI_GRAPH).NeighborsInGraph(rank), neighbors);
}

void Dist_graph_create_adjacent(Communicator& comm_old, Ints sources, const int* sourceweights,
                                Ints destinations, const int* destweights, const Info& info,
                                int /*reorder*/, MPI_Comm& comm_dist_graph) {
  Topology graph{
      MPI_DIST_GRAPH, {sources.begin(), sources.end()}, {destinations.begin(), destinations.end()}};
  for (const int rank : sources) arg::Peer(rank, "sources", comm_old);
  for (const int rank : destinations) arg::Peer(rank, "destinations", comm_old);
  const Ints weights_in = Weights(sourceweights, "sourceweights", sources.size());
  const Ints weights_out = Weights(destweights, "destweights", destinations.size());
  graph.is_weighted = sourceweights != MPI_UNWEIGHTED || destweights != MPI_UNWEIGHTED;
  graph.source_weights.assign(weights_in.begin(), weights_in.end());
  graph.destination_weights.assign(weights_out.begin(), weights_out.end());
  comm_dist_graph = DistributedGraph(comm_old, info, std::move(graph));
}

void Dist_graph_create(Communicator& comm_old, Ints sources, Ints degrees, const int* destinations,
                       const int* weights, const Info& info, int /*reorder*/,
                       MPI_Comm& comm_dist_graph) {
  struct Edge {
    int source;
    int destination;
    int weight;
  };
  Count count = 0;
  for (const int degree : degrees) count += arg::Length(degree, "degrees");
  const Ints ends = arg::Array(destinations, "destinations", count);
  const Ints checked_weights = Weights(weights, "weights", count);
  RequireRanks(sources, "sources", comm_old.size());
  RequireRanks(ends, "destinations", comm_old.size());

  std::vector<coll::Parcel> parcels(comm_old.size());
  for (size_t i = 0, next = 0; i < sources.size(); ++i) {
    for (const size_t end = next + degrees[i]; next < end; ++next) {
      const Edge edge{sources[i], ends[next], checked_weights.empty() ? 1 : checked_weights[next]};
      coll::Append(parcels[edge.source], edge);
      if (edge.destination != edge.source) coll::Append(parcels[edge.destination], edge);
    }
  }
  Topology graph{MPI_DIST_GRAPH};
  graph.is_weighted = weights != MPI_UNWEIGHTED;
  for (const coll::Parcel& parcel : coll::ExchangeParcels(comm_old, parcels)) {
    for (btl::Reader reader(parcel); !reader.empty();) {
      const auto edge = reader.Read<Edge>();
      if (edge.source == comm_old.rank()) {
        graph.destinations.push_back(edge.destination);
        graph.destination_weights.push_back(edge.weight);
      }
      if (edge.destination == comm_old.rank()) {
        graph.sources.push_back(edge.source);
        graph.source_weights.push_back(edge.weight);
      }
    }
  }
  comm_dist_graph = DistributedGraph(comm_old, info, std::move(graph));
}

void Dist_graph_neighbors_count(Communicator& comm, int& indegree, int& outdegree, int& weighted) {
  const Topology& graph = TopologyOf(comm, MPI_DIST_GRAPH);
  indegree = static_cast<int>(graph.sources.size());
  outdegree = static_cast<int>(graph.destinations.size());
  weighted = graph.is_weighted;
}

void Dist_graph_neighbors(Communicator& comm, std::span<int> sources, int* sourceweights,
                          std::span<int> destinations, int* destweights) {
  const Topology& graph = TopologyOf(comm, MPI_DIST_GRAPH);
  const auto give = [&](Ints values, int* out, const char* name, size_t room) {
    if (graph.is_weighted && out != MPI_UNWEIGHTED && out != MPI_WEIGHTS_EMPTY)
      ReturnPrefix(values,
                   arg::OutArray(out, name, static_cast<Count>(std::min(room, values.size()))));
  };
  ReturnPrefix(graph.sources, sources);
  ReturnPrefix(graph.destinations, destinations);
  give(graph.source_weights, sourceweights, "sourceweights", sources.size());
  give(graph.destination_weights, destweights, "destweights", destinations.size());
}

}  // namespace limpid::api
