#include <array>
#include <optional>

#include "mpi/api/arguments.h"
#include "mpi/api/one_sided.h"
#include "mpi/coll/kernel.h"
#include "mpi/object/status.h"
#include "mpi/p2p/request.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

namespace limpid::api {

using namespace mpi;
using osc::Access;
using osc::AccessLoans;
using osc::Effect;
using osc::Window;

namespace {

struct TargetArguments {
  int rank;
  MPI_Aint disp;
  Count count;
  Datatype& type;
  bool has_request = false;
};

// An access that has been handed to the engine.
struct Issued {
  int rank = MPI_PROC_NULL;
  osc::Engine::Ticket ticket = 0;
  Ref<AccessLoans> loans;  // Debug build only.
};

class AccessRequest final : public Request {
 public:
  AccessRequest(Window& win, Issued issued)
      : Request(&win, Life::kOnce), engine_(win.engine()), issued_(std::move(issued)) {
    engine_.Push(osc::RankSpan::Only(issued_.rank));
  }

  bool IsDone() const override { return engine_.IsLocallyComplete(issued_.rank, issued_.ticket); }

  void Deliver(MPI_Status* status) override {
    if (issued_.loans) issued_.loans->End();
    FillStatus(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
  }

 private:
  osc::Engine& engine_;
  const Issued issued_;
};

MPI_Request RequestFor(Window& win, Issued issued) {
  if (issued.rank == MPI_PROC_NULL) return Request::Finished();
  return Publish<Request>(*Make<AccessRequest>(win, std::move(issued)));
}

// The target buffer, with its address counted from the target's base.
Buffer Locate(const TargetArguments& target, const Window& win) {
  arg::CommittedType(target.type, "target_datatype");
  const bool has_data = CheckedProduct(target.count, target.type.size()) != 0;
  if (win.memory.flavor() == MPI_WIN_FLAVOR_DYNAMIC)
    return {static_cast<Address>(target.disp), target.count, target.type};
  arg::NotNegative(target.disp, "target_disp", MPI_ERR_DISP);
  const osc::WindowMemory::Part& part = win.memory.part(target.rank);
  const Count offset = CheckedProduct(target.disp, part.disp_unit);
  if (has_data) {
    const Bounds bounds =
        target.type.true_bounds().Repeated(offset, target.count, target.type.extent());
    if (bounds.low < 0 || bounds.high > part.size) {
      RaiseArgument(MPI_ERR_RMA_RANGE, "target_disp", "is ", target.disp, ", which reaches bytes ",
                    bounds.low, " to ", bounds.high - 1, ", but ", win.Describe(), " has ",
                    Plural(part.size, "byte"), " on rank ", target.rank);
    }
  }
  return {static_cast<Address>(offset), target.count, target.type};
}

void RequireRoom(const ConstBuffer& from, const char* from_name, const ConstBuffer& to,
                 const char* to_name) {
  if (from.size() > to.size()) {
    Raise(MPI_ERR_TRUNCATE, "the ", from_name, " buffer has ", from.size(), " bytes, but the ",
          to_name, " buffer holds ", to.size());
  }
}

void RequireSameElements(const ConstBuffer& buffer, const char* name, const Datatype& element) {
  const Datatype* own = buffer.type().map().element;
  if (buffer.size() != 0 && (own == nullptr || own->primitive() != element.primitive() ||
                             own->size() != element.size())) {
    RaiseArgument(MPI_ERR_TYPE, name, "must consist of ", element.Describe(),
                  ", as the target's does");
  }
}

// `loans` may already hold the expected value of a compare-and-swap.
Issued Issue(Window& win, Access access, [[maybe_unused]] bool has_request,
             Ref<AccessLoans> loans = {}) {
  win.epochs.NoteAccess(access.rank);
  if (kChecked || win.memory.direct() == nullptr) runtime().network.Poll();
  if (access.size == 0) return {};
  std::optional<btl::Progress::Attendance> attendance;
  if (access.size > Count{osc::kMaxChunk}) attendance.emplace(runtime().progress);
  if constexpr (kChecked) {
    if (!loans) {
      osc::events::operand_given(win, access.operand);
      loans = Make<AccessLoans>();
      const bool must_be_defined =
          runtime().MustSendDefined(win.comm().group().Process(access.rank));
      access.operand = loans->operand.Begin(access.operand, Duration::kPending, must_be_defined);
    }
    access.result = loans->result.Begin(access.result, Duration::kPending);
    const bool is_atomic = access.effect.is_atomic();
    *access.annotation = {
        0,
        win.epochs.fences(),
        win.epochs.opened(),
        static_cast<uint16_t>(is_atomic ? access.target.type().map().element->size() : 1),
        win.epochs.ModeFor(access.rank),
        has_request};
    osc::events::access_issuing(win, access);
    loans->process = win.comm().group().Process(access.rank);
    loans->access_mark = access.annotation->mark;
  }
  const osc::Engine::Ticket ticket = win.engine().Issue(access);
  if constexpr (kChecked) {
    loans->result_size = access.effect.fetches != 0 ? access.size : 0;
    win.Hold(access.rank, *loans, !has_request);
    osc::events::access_issued(win, access);
  }
  return {access.rank, ticket, std::move(loans)};
}

Issued IssuePut(const ConstBuffer& origin, const TargetArguments& where, Window& win) {
  if (where.rank == MPI_PROC_NULL) return {};
  const Buffer target = Locate(where, win);
  RequireRoom(origin, "origin", target, "target");
  events::buffers_paired(origin, "origin", target, "target");
  return Issue(win, {{.kind = Effect::Kind::kPut}, where.rank, target, origin.size(), origin, {}},
               where.has_request);
}

Issued IssueGet(const Buffer& origin, const TargetArguments& where, Window& win) {
  if (where.rank == MPI_PROC_NULL) return {};
  const Buffer target = Locate(where, win);
  RequireRoom(target, "target", origin, "origin");
  events::buffers_paired(target, "target", origin, "origin");
  return Issue(
      win,
      {{.kind = Effect::Kind::kGet, .fetches = 1}, where.rank, target, target.size(), {}, origin},
      where.has_request);
}

// `result` is null if the operation does not fetch.
Issued IssueAccumulate(const ConstBuffer& origin, const Buffer* result,
                       const TargetArguments& where, const Op& op, Window& win) {
  if (op.code == OpCode::kUser || (op.code == OpCode::kNoOp && result == nullptr)) {
    RaiseArgument(MPI_ERR_OP, "op", "is ", op.name, ", which this call does not take");
  }
  if (where.rank == MPI_PROC_NULL) return {};
  const Buffer target = Locate(where, win);
  Access access{
      {Effect::Kind::kAccumulate, op.code}, where.rank, target, origin.size(), origin, {}};
  RequireRoom(origin, "origin", target, "target");
  if (result != nullptr) {
    RequireRoom(target, "target", *result, "result");
    if (op.code != OpCode::kNoOp) RequireRoom(target, "target", origin, "origin");
    access.effect.fetches = 1;
    access.result = *result;
    access.size = target.size();
  }
  if (access.size != 0) {
    const Datatype* element = where.type.map().element;
    if (element == nullptr)
      RaiseArgument(MPI_ERR_TYPE, "target_datatype", "must consist of one predefined type");
    if (op.code != OpCode::kNoOp) RequireSameElements(origin, "origin_datatype", *element);
    if (result != nullptr) RequireSameElements(*result, "result_datatype", *element);
    if (op.code != OpCode::kNoOp && op.code != OpCode::kReplace) Kernel::For(op, where.type);
    access.effect.primitive = element->primitive();
  }
  return Issue(win, access, where.has_request);
}

Issued IssueGetAccumulate(const BufferArgument& origin, const Buffer& result,
                          const TargetArguments& where, const Op& op, Window& win) {
  return IssueAccumulate(op.code == OpCode::kNoOp ? Buffer() : origin.CheckFor(where.rank), &result,
                         where, op, win);
}

}  // namespace

void Put(const ConstBuffer& origin, int rank, MPI_Aint disp, Count count, Datatype& type,
         Window& win) {
  IssuePut(origin, {rank, disp, count, type}, win);
}

void Rput(const ConstBuffer& origin, int rank, MPI_Aint disp, Count count, Datatype& type,
          Window& win, MPI_Request& request) {
  request = RequestFor(win, IssuePut(origin, {rank, disp, count, type, true}, win));
}

void Get(const Buffer& origin, int rank, MPI_Aint disp, Count count, Datatype& type, Window& win) {
  IssueGet(origin, {rank, disp, count, type}, win);
}

void Rget(const Buffer& origin, int rank, MPI_Aint disp, Count count, Datatype& type, Window& win,
          MPI_Request& request) {
  request = RequestFor(win, IssueGet(origin, {rank, disp, count, type, true}, win));
}

void Accumulate(const ConstBuffer& origin, int rank, MPI_Aint disp, Count count, Datatype& type,
                Op& op, Window& win) {
  IssueAccumulate(origin, nullptr, {rank, disp, count, type}, op, win);
}

void Raccumulate(const ConstBuffer& origin, int rank, MPI_Aint disp, Count count, Datatype& type,
                 Op& op, Window& win, MPI_Request& request) {
  request =
      RequestFor(win, IssueAccumulate(origin, nullptr, {rank, disp, count, type, true}, op, win));
}

void Get_accumulate(const BufferArgument& origin, const Buffer& result, int rank, MPI_Aint disp,
                    Count count, Datatype& type, Op& op, Window& win) {
  IssueGetAccumulate(origin, result, {rank, disp, count, type}, op, win);
}

void Rget_accumulate(const BufferArgument& origin, const Buffer& result, int rank, MPI_Aint disp,
                     Count count, Datatype& type, Op& op, Window& win, MPI_Request& request) {
  request =
      RequestFor(win, IssueGetAccumulate(origin, result, {rank, disp, count, type, true}, op, win));
}

void Fetch_and_op(const BufferArgument& origin, const Buffer& result, int rank, MPI_Aint disp,
                  Op& op, Window& win) {
  if (!result.type().is_elementary()) RaiseArgument(MPI_ERR_TYPE, "datatype", "must be predefined");
  IssueGetAccumulate(origin, result, {rank, disp, 1, result.type()}, op, win);
}

void Compare_and_swap(const ConstBuffer& origin, const ConstBuffer& compare, const Buffer& result,
                      int rank, MPI_Aint disp, Window& win) {
  Datatype& type = result.type();
  if (!type.is_elementary() || type.primitive() == Primitive::kOpaque ||
      type.primitive() >= Primitive::kFloat) {
    RaiseArgument(MPI_ERR_TYPE, "datatype", "is ", type.Describe(),
                  ", but must be an integer, logical or byte type");
  }
  if (rank == MPI_PROC_NULL) return;
  const Buffer target = Locate({rank, disp, 1, type}, win);
  ConstBuffer replacement = origin;
  ConstBuffer expected = compare;
  Ref<AccessLoans> loans;
  if constexpr (kChecked) {
    loans = Make<AccessLoans>();
    replacement = loans->operand.Begin(origin, Duration::kPending,
                                       runtime().MustSendDefined(win.comm().group().Process(rank)));
    // The standard lets the result overwrite the expected value.
    expected = loans->expected.Begin(
        compare, compare.address() == result.address() ? Duration::kThisCall : Duration::kPending);
  }
  std::array<std::byte, 2 * sizeof(__int128)> storage;
  const Bytes operand = Bytes(storage).first(2 * type.size());
  replacement.Pack(0, operand.first(type.size()));
  expected.Pack(0, operand.last(type.size()));
  if (memchecker::Tracking()) memchecker::RequireDefinedArgument(operand.last(type.size()));
  Issue(win,
        {{.kind = Effect::Kind::kCompareAndSwap, .primitive = type.primitive(), .fetches = 1},
         rank,
         target,
         type.size(),
         ConstBuffer(operand),
         result},
        false, std::move(loans));
}

}  // namespace limpid::api
