#include "memchecker/watch/block_facts.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <utility>

#include "memchecker/watch/protocol.h"

namespace limpid::watch {
namespace {

using Statements = std::span<IRStmt* const>;
using Place = std::pair<IRTemp, ULong>;  // A base and an offset.

Place PlaceOf(const IRExpr& address, Statements statements) {
  if (address.tag != Iex_RdTmp) return {IRTemp_INVALID, address.Iex.Const.con->Ico.U64};
  for (const IRStmt* statement : statements) {
    if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.tmp != address.Iex.RdTmp.tmp) continue;
    const IRExpr& value = *statement->Ist.WrTmp.data;
    const auto& sum = value.Iex.Binop;
    if (value.tag == Iex_Binop && sum.op == Iop_Add64 && sum.arg1->tag == Iex_RdTmp &&
        sum.arg2->tag == Iex_Const)
      return {sum.arg1->Iex.RdTmp.tmp, sum.arg2->Iex.Const.con->Ico.U64};
  }
  return {address.Iex.RdTmp.tmp, 0};
}

bool ComparesVectors(const IRStmt* statement) {
  constexpr std::array kOperations{Iop_CmpEQ8x16, Iop_CmpEQ8x32, Iop_CmpEQ32x4, Iop_CmpEQ32x8,
                                   Iop_Min8Ux16,  Iop_Min8Ux32,  Iop_Min32Ux4,  Iop_Min32Ux8};
  if (statement->tag == Ist_Dirty) return true;  // As for pcmpistri.
  return statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Binop &&
         std::ranges::count(kOperations, statement->Ist.WrTmp.data->Iex.Binop.op) != 0;
}

bool JumpsBack(const IRSB& block, const IRStmt& exit, Addr branch) {
  return exit.Ist.Exit.dst->Ico.U64 <= branch ||
         (block.next->tag == Iex_Const && block.next->Iex.Const.con->Ico.U64 <= branch);
}

}  // namespace

// Backwards from the branch, also through the variables of unoptimized code.
BlockFacts::BlockFacts(const IRSB& block) : decides_(block.tyenv->types_used) {
  const Statements statements(block.stmts, block.stmts_used);
  compares_vectors_ = std::ranges::any_of(statements, ComparesVectors);
  const IRStmt* exit = nullptr;
  std::vector<Place> reloaded;
  for (const IRStmt* statement : statements | std::views::reverse) {
    const auto& as = statement->Ist;
    if (statement->tag == Ist_IMark && traits_ == 0) {
      if (exit == nullptr) return;
      traits_ = Access::kTested | (JumpsBack(block, *exit, as.IMark.addr) ? Access::kAwaited : 0);
    } else if (statement->tag == Ist_Exit && as.Exit.jk == Ijk_Boring && exit == nullptr) {
      exit = statement;
      MarkOperands(*as.Exit.guard);
    } else if (statement->tag == Ist_Store) {
      if (!reloaded.empty() && std::erase(reloaded, PlaceOf(*as.Store.addr, statements)) != 0)
        MarkOperands(*as.Store.data);
    } else if (statement->tag == Ist_WrTmp && decides_[as.WrTmp.tmp]) {
      if (as.WrTmp.data->tag == Iex_Load)
        reloaded.push_back(PlaceOf(*as.WrTmp.data->Iex.Load.addr, statements));
      MarkOperands(*as.WrTmp.data);
    }
  }
}

void BlockFacts::MarkOperands(const IRExpr& value) {
  const auto& as = value.Iex;
  if (value.tag == Iex_RdTmp) {
    decides_[as.RdTmp.tmp] = true;
  } else if (value.tag == Iex_Unop) {
    MarkOperands(*as.Unop.arg);
  } else if (value.tag == Iex_Binop) {
    MarkOperands(*as.Binop.arg1);
    MarkOperands(*as.Binop.arg2);
  } else if (value.tag == Iex_CCall) {
    for (IRExpr** argument = as.CCall.args; *argument != nullptr; ++argument)
      MarkOperands(**argument);
  }
}

}  // namespace limpid::watch
