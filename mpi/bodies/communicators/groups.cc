#include "mpi/api/groups.h"

#include "mpi/comm/group.h"

namespace limpid::api {

using namespace mpi;

namespace {

void RequireRank(const Group& group, int rank, const char* name) {
  if (rank < 0 || rank >= group.size()) {
    RaiseArgument(MPI_ERR_RANK, name, "has the rank ", rank, ", but the group has ",
                  Plural(group.size(), "rank"));
  }
}

// Distinct ranks of a group, in the order in which they were chosen.
class Selection {
 public:
  Selection(const Group& group, std::span<const int> ranks) : group_(group), chosen_(group.size()) {
    for (const int rank : ranks) Choose(rank, "ranks");
  }

  Selection(const Group& group, std::span<const RankRange> ranges)
      : group_(group), chosen_(group.size()) {
    for (const auto& [first, last, stride] : ranges) {
      if (stride == 0 || (stride > 0 ? first > last : first < last)) {
        RaiseArgument(MPI_ERR_ARG, "ranges", "cannot get from ", first, " to ", last, " by ",
                      stride);
      }
      for (int64_t rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
        Choose(static_cast<int>(rank), "ranges");
      }
    }
  }

  MPI_Group Included() const { return Publish(*group_.Derived(members_)); }

  MPI_Group Excluded() const {
    std::vector<int> others;
    for (int rank = 0; rank < group_.size(); ++rank) {
      if (!chosen_[rank]) others.push_back(group_.Process(rank));
    }
    return Publish(*group_.Derived(std::move(others)));
  }

 private:
  void Choose(int rank, const char* name) {
    RequireRank(group_, rank, name);
    if (chosen_[rank]) RaiseArgument(MPI_ERR_RANK, name, "has the rank ", rank, " twice");
    chosen_[rank] = true;
    members_.push_back(group_.Process(rank));
  }

  const Group& group_;
  std::vector<bool> chosen_;
  std::vector<int> members_;
};

// The members of `source` that are, or are not, in `filter`.
MPI_Group Filtered(const Group& source, const Group& filter, bool in_filter) {
  std::vector<int> members;
  for (const int member : source.members()) {
    if (filter.Contains(member) == in_filter) members.push_back(member);
  }
  return Publish(*source.Derived(std::move(members)));
}

}  // namespace

void Group_size(Group& group, int& size) { size = group.size(); }

void Group_rank(Group& group, int& rank) { rank = group.rank(); }

void Group_compare(Group& group1, Group& group2, int& result) { result = group1.Compare(group2); }

void Group_translate_ranks(Group& group1, std::span<const int> ranks1, Group& group2,
                           std::span<int> ranks2) {
  for (size_t i = 0; i < ranks1.size(); ++i) {
    if (ranks1[i] == MPI_PROC_NULL) {
      ranks2[i] = MPI_PROC_NULL;
    } else {
      RequireRank(group1, ranks1[i], "ranks1");
      ranks2[i] = group2.RankOf(group1.Process(ranks1[i]));
    }
  }
}

void Group_union(Group& group1, Group& group2, MPI_Group& newgroup) {
  newgroup = Publish(*group1.FollowedBy(group2));
}

void Group_intersection(Group& group1, Group& group2, MPI_Group& newgroup) {
  newgroup = Filtered(group1, group2, true);
}

void Group_difference(Group& group1, Group& group2, MPI_Group& newgroup) {
  newgroup = Filtered(group1, group2, false);
}

void Group_incl(Group& group, std::span<const int> ranks, MPI_Group& newgroup) {
  newgroup = Selection(group, ranks).Included();
}

void Group_excl(Group& group, std::span<const int> ranks, MPI_Group& newgroup) {
  newgroup = Selection(group, ranks).Excluded();
}

void Group_range_incl(Group& group, std::span<const RankRange> ranges, MPI_Group& newgroup) {
  newgroup = Selection(group, ranges).Included();
}

void Group_range_excl(Group& group, std::span<const RankRange> ranges, MPI_Group& newgroup) {
  newgroup = Selection(group, ranges).Excluded();
}

void Group_free(MPI_Group& group) { Withdraw(Resolve<Group>(group, "group"), group); }

}  // namespace limpid::api
