#include "btl/verbs/device.h"

#include <fcntl.h>
#include <glob.h>

#include <algorithm>

#include "base/descriptor.h"
#include "base/error.h"

// These two are macros over inline functions, which would need the library at link time.
#undef ibv_query_port
#undef ibv_reg_mr

#define VERBS(function) LIMPID_FIND(library_, function)

// NOLINTBEGIN(bugprone-invalid-enum-default-initialization): libibverbs wants its structs zeroed.
namespace limpid::btl::verbs {
namespace {

constexpr int kMostReadsAtOnce = 16;
constexpr uint32_t kSmallestUsable = 1 << 20;  // As a port's largest message.

struct Region final : RemoteMemory::Registration {
  explicit Region(Owned<ibv_mr> its_region) : region(std::move(its_region)) {
    local_key = region->lkey;
    remote_key = region->rkey;
  }

  Owned<ibv_mr> region;
};

template <class T>
Owned<T> Own(T* object, int (*destroy)(T*), std::string_view action) {
  if (object == nullptr) FailWithErrno(action);
  return {object, destroy};
}

}  // namespace

bool Device::IsPresent() {
  glob_t found{};
  const bool any = glob("/sys/class/infiniband_verbs/uverbs*", 0, nullptr, &found) == 0;
  globfree(&found);
  return any;
}

void Device::LoadDrivers() {
  const SharedLibrary library(kLibraryName, SharedLibrary::Stay::kForEver);
  // libibverbs keeps each device for ever, but points only into its middle.
  [[gnu::used]] static std::array<ibv_device*, 64> known;
  int count = 0;
  ibv_device** devices =
      library.is_loaded() ? LIMPID_FIND(library, ibv_get_device_list)(&count) : nullptr;
  if (devices == nullptr) return;
  std::copy_n(devices, std::min<size_t>(count, known.size()), known.begin());
  LIMPID_FIND(library, ibv_free_device_list)(devices);
}

Device::Device(const Parameters& parameters, int completions) {
  if (!library_.is_loaded()) Fail("libibverbs.so.1 cannot be loaded; install it");
  OpenActivePort(parameters);
  gid_index_ = ChooseGid(parameters);
  partition_index_ = static_cast<uint16_t>(FindPartition(parameters));
  service_level_ = static_cast<uint8_t>(parameters.Size(Parameter::kVerbsServiceLevel));
  fcntl(context_->async_fd, F_SETFL, O_NONBLOCK);
  if (VERBS(ibv_query_gid)(context_.get(), port_number_, gid_index_, &gid_) != 0)
    Fail(name_, " has no GID with the index ", gid_index_, "; see btl_verbs_gid_index");
  domain_ = Own(VERBS(ibv_alloc_pd)(context_.get()), VERBS(ibv_dealloc_pd), "use " + name_);
  channel_ = Own(VERBS(ibv_create_comp_channel)(context_.get()), VERBS(ibv_destroy_comp_channel),
                 "use " + name_);
  fcntl(channel_->fd, F_SETFL, O_NONBLOCK);
  completions_ =
      Own(VERBS(ibv_create_cq)(context_.get(), std::min(completions, attributes_.max_cqe), nullptr,
                               channel_.get(), 0),
          VERBS(ibv_destroy_cq), "create a completion queue (see ulimit -l)");
}

void Device::OpenActivePort(const Parameters& parameters) {
  const std::vector<std::string_view> wanted =
      Split(parameters.Text(Parameter::kVerbsInclude), ',');
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> devices(
      VERBS(ibv_get_device_list)(&count), VERBS(ibv_free_device_list));
  std::string problems;
  const std::span all(devices.get(), devices ? count : 0);
  // A host with both has its Ethernet for other traffic.
  for (const bool needs_infiniband : {true, false}) {
    problems.clear();
    for (ibv_device* device : all) {
      context_ = {VERBS(ibv_open_device)(device), VERBS(ibv_close_device)};
      if (!context_ || VERBS(ibv_query_device)(context_.get(), &attributes_) != 0) {
        problems += Cat(device->name, " cannot be opened (", std::strerror(errno), "); ");
        continue;
      }
      for (int port = 1; port <= attributes_.phys_port_cnt; ++port) {
        name_ = Cat(device->name, ":", port);
        port_number_ = static_cast<uint8_t>(port);
        if (!wanted.empty() && std::ranges::count(wanted, name_) +
                                       std::ranges::count(wanted, std::string_view(device->name)) ==
                                   0)
          continue;
        port_ = {};
        VERBS(ibv_query_port)(context_.get(), port_number_,
                              reinterpret_cast<_compat_ibv_port_attr*>(&port_));
        if (port_.state != IBV_PORT_ACTIVE) {
          problems += Cat("the port ", name_, " is not active (",
                          VERBS(ibv_port_state_str)(port_.state), "); ");
        } else if (port_.max_msg_sz < kSmallestUsable) {
          problems +=
              Cat("the port ", name_, " takes messages of only ", port_.max_msg_sz, " bytes; ");
        } else if (!needs_infiniband || port_.link_layer != IBV_LINK_LAYER_ETHERNET) {
          return;
        }
      }
    }
  }
  if (problems.empty())
    Fail("no adapter fits btl_verbs_if_include, or has a driver in ibverbs-providers");
  Fail(problems, "check the cable, the link and the subnet manager");
}

// On Ethernet, an IPv4 address under RoCE v2 is the likeliest to be routed.
int Device::ChooseGid(const Parameters& parameters) const {
  const std::string& given = parameters.Text(Parameter::kVerbsGidIndex);
  if (!given.empty()) {
    const int64_t index = ParseInteger(given).value_or(-1);
    if (index < 0 || index > UINT8_MAX)
      Fail("btl_verbs_gid_index is '", given, "', not a number from 0 to 255");
    return static_cast<int>(index);
  }
  int best = 0;
  int best_merit = 0;
  for (int index = 0;
       port_.link_layer == IBV_LINK_LAYER_ETHERNET && index < std::min(port_.gid_tbl_len, 32);
       ++index) {
    ibv_gid gid{};
    if (VERBS(ibv_query_gid)(context_.get(), port_number_, index, &gid) != 0 ||
        gid.global.interface_id == 0)
      continue;
    const std::string type =
        Cat(context_->device->ibdev_path, "/ports/", port_number_, "/gid_attrs/types/", index);
    const bool is_routable = ReadFile(type, 64).value_or("").starts_with("RoCE v2");
    const int merit = 1 + (is_routable ? 1 : 0) + (gid.global.subnet_prefix == 0 ? 2 : 0);
    if (merit > best_merit) best = index;
    best_merit = std::max(best_merit, merit);
  }
  return best;
}

// The highest bit of a key only tells full members from limited ones.
int Device::FindPartition(const Parameters& parameters) const {
  const std::string& given = parameters.Text(Parameter::kVerbsPartition);
  if (given.empty()) return 0;
  char* end = nullptr;
  const long wanted = std::strtol(given.c_str(), &end, 0);
  for (int index = 0; *end == '\0' && index < port_.pkey_tbl_len; ++index) {
    __be16 key = 0;
    if (VERBS(ibv_query_pkey)(context_.get(), port_number_, index, &key) == 0 &&
        (be16toh(key) | 0x8000) == (wanted | 0x8000))
      return index;
  }
  Fail("the port ", name_, " is not in the partition '", given, "' of btl_verbs_pkey");
}

std::string Device::TakeBreakdown() const {
  std::string cause;
  for (ibv_async_event event{}; VERBS(ibv_get_async_event)(context_.get(), &event) == 0;
       VERBS(ibv_ack_async_event)(&event)) {
    if (event.event_type == IBV_EVENT_PORT_ERR && event.element.port_num == port_number_)
      cause = Cat("the port ", name_, " has gone down");
    if (event.event_type == IBV_EVENT_DEVICE_FATAL || event.event_type == IBV_EVENT_CQ_ERR)
      cause = Cat("the adapter ", name_, " has failed");
  }
  return cause;
}

bool Device::TakeEvents() const {
  ibv_cq* queue = nullptr;
  void* unused = nullptr;
  unsigned events = 0;
  while (VERBS(ibv_get_cq_event)(channel_.get(), &queue, &unused) == 0) ++events;
  if (events != 0) VERBS(ibv_ack_cq_events)(completions(), events);
  return events != 0;
}

std::unique_ptr<RemoteMemory::Registration> Device::Register(ConstBytes memory, int access) const {
  Owned<ibv_mr> region(VERBS(ibv_reg_mr)(domain_.get(), PointerTo(limpid::AddressOf(memory.data())),
                                         memory.size(), access),
                       VERBS(ibv_dereg_mr));
  return region ? std::make_unique<Region>(std::move(region)) : nullptr;
}

void Device::Modify(ibv_qp& queue, ibv_qp_attr attributes, int mask) const {
  errno = VERBS(ibv_modify_qp)(&queue, &attributes, IBV_QP_STATE | mask);
  if (errno != 0)
    FailWithErrno(Cat("connect a queue pair on ", name_, " (see btl_verbs_gid_index)"));
}

Owned<ibv_qp> Device::CreateQueuePair(uint32_t sends, uint32_t receives) const {
  ibv_qp_init_attr wish{};
  wish.send_cq = wish.recv_cq = completions();
  wish.cap = {sends, receives, 1, 1, 0};
  wish.qp_type = IBV_QPT_RC;
  wish.sq_sig_all = 1;
  Owned<ibv_qp> queue = Own(VERBS(ibv_create_qp)(domain_.get(), &wish), VERBS(ibv_destroy_qp),
                            "create a queue pair (see ulimit -l)");
  ibv_qp_attr initial{};
  initial.qp_state = IBV_QPS_INIT;
  initial.port_num = port_number_;
  initial.pkey_index = partition_index_;
  initial.qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE |
                            (has_atomics() ? IBV_ACCESS_REMOTE_ATOMIC : 0);
  Modify(*queue, initial, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  return queue;
}

QueueAddress Device::AddressOf(const ibv_qp& queue) const {
  const int reads =
      std::min({kMostReadsAtOnce, attributes_.max_qp_rd_atom, attributes_.max_qp_init_rd_atom});
  return {std::to_array(gid_.raw), queue.qp_num, port_.lid, static_cast<uint8_t>(port_.active_mtu),
          static_cast<uint8_t>(reads)};
}

void Device::Connect(ibv_qp& queue, const QueueAddress& peer) const {
  constexpr uint8_t kRetryForEver = 7;
  const QueueAddress own = AddressOf(queue);
  ibv_qp_attr path{};
  path.qp_state = IBV_QPS_RTR;
  path.path_mtu = static_cast<ibv_mtu>(std::min(own.mtu, peer.mtu));
  path.dest_qp_num = peer.queue;
  path.max_rd_atomic = path.max_dest_rd_atomic = std::min(own.reads_at_once, peer.reads_at_once);
  path.min_rnr_timer = 12;
  path.ah_attr.port_num = port_number_;
  path.ah_attr.dlid = peer.lid;
  path.ah_attr.sl = service_level_;
  // InfiniBand routes by LID within a subnet; RoCE always by GID.
  path.ah_attr.is_global = port_.link_layer == IBV_LINK_LAYER_ETHERNET ||
                           (port_.flags & IBV_QPF_GRH_REQUIRED) != 0 ||
                           std::memcmp(own.gid.data(), peer.gid.data(), 8) != 0;
  std::ranges::copy(peer.gid, path.ah_attr.grh.dgid.raw);
  path.ah_attr.grh.sgid_index = static_cast<uint8_t>(gid_index_);
  path.ah_attr.grh.hop_limit = 64;
  Modify(queue, path,
         IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
             IBV_QP_MIN_RNR_TIMER);
  path.qp_state = IBV_QPS_RTS;
  path.timeout = 18;  // A second, for each of the tries.
  path.retry_cnt = 7;
  path.rnr_retry = kRetryForEver;
  Modify(queue, path,
         IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
             IBV_QP_MAX_QP_RD_ATOMIC);
}

}  // namespace limpid::btl::verbs
// NOLINTEND(bugprone-invalid-enum-default-initialization)
