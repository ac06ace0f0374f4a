#include "memchecker/watch/instrument.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "memchecker/watch/block_facts.h"
#include "memchecker/watch/conflicts.h"
#include "memchecker/watch/pages.h"
#include "memchecker/watch/threads.h"

namespace limpid::watch {
namespace {

enum class Owner : uint8_t { kProgram, kLibc, kScheduler, kLimpid };

std::string_view FunctionAt(Addr address) {
  const HChar* name = "";
  return VG_(get_fnname)(VG_(current_DiEpoch)(), address, &name) != False ? name : "";
}

Owner OwnerOf(Addr address) {
  const NSegment* segment = VG_(am_find_nsegment)(address);
  const HChar* path = segment == nullptr ? nullptr : VG_(am_get_filename)(segment);
  std::string_view name = path == nullptr ? "" : path;
  name.remove_prefix(name.rfind('/') + 1);
  const auto is = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
  };
  if (is({"vgpreload_"})) {  // Its replacements of string functions work for the program.
    const std::string_view function = FunctionAt(address);
    return function.starts_with("str") || function.ends_with("cmp") ? Owner::kLibc : Owner::kLimpid;
  }
  if (is({"libmpi_abi", "libmpi.so.", "libmpich.so.", "libmpichfort.so.", "libmpifort.so.",
          "libmpi_mpifh.so.", "libmpi_usempi", "liblimpid_", "ld-linux", "ld-2."}))
    return Owner::kLimpid;
  if (is({"libgomp", "libomp", "libiomp"})) return Owner::kScheduler;
  return is({"libc.so", "libc-2."}) ? Owner::kLibc : Owner::kProgram;
}

void AfterAccess(uintptr_t start, uint64_t word) {
  const auto instruction = std::bit_cast<Instruction>(word);
  OnAccess(start, instruction.size, instruction);
}

void AfterCall(uintptr_t return_address, uintptr_t slot) {
  running->calls.Call(return_address, slot);
  innermost_slot = slot;
}

void AfterReturn(uintptr_t stack_pointer) {
  running->calls.Return(stack_pointer);
  innermost_slot = running->calls.SlotOf(0);
}

// The output must be flat: each operand is a constant or a temporary.
class Translation {
 public:
  explicit Translation(const IRSB& block) : out_(deepCopyIRSBExceptStmts(&block)) {}

  IRSB* result() const { return out_; }
  void Add(IRStmt* statement) { addStmtToIRSB(out_, statement); }
  int SizeOf(const IRExpr* value) const { return sizeofIRType(typeOfIRExpr(out_->tyenv, value)); }

  void AddAccess(IRExpr* address, Instruction instruction, IRExpr* guard) {
    IRExpr* wanted = MayBeWatched(address);
    if (guard != nullptr) wanted = Bind(IRExpr_Binop(Iop_And1, wanted, guard));
    AddCall(AfterAccess,
            mkIRExprVec_2(address, mkIRExpr_HWord(std::bit_cast<uint64_t>(instruction))), wanted);
  }

  void AddEntry(Addr return_address, const VexGuestLayout& layout) {
    AddCall(AfterCall, mkIRExprVec_2(mkIRExpr_HWord(return_address), StackPointer(layout)),
            nullptr);
  }

  void AddReturn(const VexGuestLayout& layout) {
    IRExpr* pointer = StackPointer(layout);
    IRExpr* slot = Bind(
        IRExpr_Load(Iend_LE, Ity_I64, mkIRExpr_HWord(reinterpret_cast<HWord>(&innermost_slot))));
    AddCall(AfterReturn, mkIRExprVec_1(pointer), Bind(IRExpr_Binop(Iop_CmpLT64U, slot, pointer)));
  }

 private:
  IRExpr* Bind(IRExpr* value) {
    const IRTemp temporary = newIRTemp(out_->tyenv, typeOfIRExpr(out_->tyenv, value));
    Add(IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
  }
  IRExpr* Apply(IROp operation, IRExpr* left, HWord right) {
    return Bind(IRExpr_Binop(operation, left, mkIRExpr_HWord(right)));
  }
  IRExpr* StackPointer(const VexGuestLayout& layout) {
    return Bind(IRExpr_Get(layout.offset_SP, Ity_I64));
  }

  IRExpr* MayBeWatched(IRExpr* address) {
    IRExpr* offset =
        Bind(IRExpr_Binop(Iop_Shr64, address, IRExpr_Const(IRConst_U8(kPageBits - 1))));
    offset = Apply(Iop_And64, offset, (kFilterSize - 1) * sizeof page_filter[0]);
    IRExpr* entry = Apply(Iop_Add64, offset, reinterpret_cast<HWord>(page_filter.data()));
    IRExpr* count = Bind(IRExpr_Load(Iend_LE, Ity_I16, entry));
    return Apply(Iop_CmpNE64, Bind(IRExpr_Unop(Iop_16Uto64, count)), 0);
  }

  template <class Function>
  void AddCall(Function* function, IRExpr** arguments, IRExpr* guard) {
    IRDirty* call = unsafeIRDirty_0_N(
        0, "limpid", VG_(fnptr_to_fnentry)(reinterpret_cast<void*>(function)), arguments);
    if (guard != nullptr) call->guard = guard;
    Add(IRStmt_Dirty(call));
  }

  IRSB* out_;
};

// Pushes, pops, calls and returns touch nothing that the program can name.
bool OnlyMovesStack(Addr address) {
  const auto* code = reinterpret_cast<const uint8_t*>(address);
  const uint8_t opcode = code[(code[0] & 0xF0) == 0x40 ? 1 : 0];
  return (opcode & 0xF0) == 0x50 || opcode == 0xE8 || opcode == 0xC3 || opcode == 0xC9;
}

// A locked instruction is a plain load, and then a compare-and-swap.
bool LeadsToSwap(std::span<IRStmt* const> rest) {
  const auto end = std::ranges::find(rest, Ist_IMark, &IRStmt::tag);
  return std::ranges::find(rest.begin(), end, Ist_CAS, &IRStmt::tag) != end;
}

void AddStatements(Translation& out, const IRSB& block, Owner owner, Addr start) {
  constexpr int kVectorSize = 16;
  const std::span statements(block.stmts, block.stmts_used);
  const BlockFacts facts(block);
  // Without optimization, C++ loads an atomic in a function of its own.
  const std::string_view function = owner == Owner::kProgram ? FunctionAt(start) : "";
  const bool is_atomics =
      function.starts_with("std::atomic") || function.starts_with("std::__atomic");
  Addr address = 0;
  const auto add = [&](IRExpr* where, int size, uint8_t traits, IRExpr* guard = nullptr) {
    if (address == 0 || OnlyMovesStack(address)) return;
    if (size >= kVectorSize && (traits & Access::kStore) == 0) {
      // libc searches strings in whole vectors, past their ends.
      if (owner == Owner::kLibc && facts.compares_vectors()) return;
      if (owner == Owner::kProgram) traits |= Access::kVector;
    }
    out.AddAccess(where,
                  {NumberOfInstruction(address), static_cast<uint16_t>(size), traits,
                   static_cast<uint8_t>(owner == Owner::kScheduler ? 1 : 0)},
                  guard);
  };
  for (size_t i = 0; i < statements.size(); ++i) {
    IRStmt* statement = statements[i];
    const auto& as = statement->Ist;
    const IRStmtTag tag = statement->tag;
    const bool has_effect = tag == Ist_Dirty && as.Dirty.details->mFx != Ifx_None;
    const int swapped = tag != Ist_CAS ? 0
                                       : out.SizeOf(as.CAS.details->dataLo) *
                                             (as.CAS.details->dataHi != nullptr ? 2 : 1);
    if (tag == Ist_IMark) address = as.IMark.addr;
    if (tag == Ist_Store) add(as.Store.addr, out.SizeOf(as.Store.data), Access::kStore);
    if (tag == Ist_StoreG) {
      const IRStoreG& store = *as.StoreG.details;
      add(store.addr, out.SizeOf(store.data), Access::kStore, store.guard);
    }
    if (tag == Ist_CAS) add(as.CAS.details->addr, swapped, Access::kStore | Access::kAtomic);
    if (has_effect) {
      const IRDirty& call = *as.Dirty.details;
      add(call.mAddr, call.mSize, call.mFx == Ifx_Read ? 0 : Access::kStore, call.guard);
    }
    out.Add(statement);
    if (tag == Ist_CAS) add(as.CAS.details->addr, swapped, Access::kAtomic);
    if (tag == Ist_WrTmp && as.WrTmp.data->tag == Iex_Load && !LeadsToSwap(statements.subspan(i))) {
      add(as.WrTmp.data->Iex.Load.addr, out.SizeOf(as.WrTmp.data),
          (owner == Owner::kProgram ? facts.TraitsOf(as.WrTmp.tmp) : 0) |
              (is_atomics ? Access::kAtomic : 0));
    }
    if (tag == Ist_LoadG) {
      const IRLoadG& load = *as.LoadG.details;
      IRType widened = Ity_INVALID;
      IRType loaded = Ity_INVALID;
      typeOfIRLoadGOp(load.cvt, &widened, &loaded);
      add(load.addr, sizeofIRType(loaded), 0, load.guard);
    }
  }
}

}  // namespace

IRSB* Instrument(const IRSB& block, const VexGuestLayout& layout) {
  const std::span statements(block.stmts, block.stmts_used);
  Addr start = 0;
  Addr end = 0;
  for (const IRStmt* statement : statements) {
    if (statement->tag != Ist_IMark) continue;
    if (start == 0) start = statement->Ist.IMark.addr;
    end = statement->Ist.IMark.addr + statement->Ist.IMark.len;
  }
  Translation out(block);
  const Owner owner = OwnerOf(start);
  if (owner == Owner::kLimpid) {
    for (IRStmt* statement : statements) out.Add(statement);
  } else {
    AddStatements(out, block, owner, start);
    if (block.jumpkind == Ijk_Call) out.AddEntry(end, layout);
  }
  if (block.jumpkind == Ijk_Ret) out.AddReturn(layout);
  return out.result();
}

}  // namespace limpid::watch
