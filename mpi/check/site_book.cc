#include "mpi/check/site_book.h"

#include "btl/debug/recorder.h"
#include "memchecker/reporting.h"

namespace limpid::mpi::check {
namespace {

constexpr btl::Tag kSiteTag = 16;

// Then the call's name, and the module's path.
struct Definition {
  uint64_t offset;
  uint32_t id;
  uint32_t call_size;
  int64_t number;  // Of the sender, in reports.
};

std::string Text(ConstBytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

SiteBook::SiteBook(btl::Network& network, const Job& job) : network_(network), job_(job) {
  btl::Recorder::Name({{kSiteTag, "check.site"}});
  network.Listen(kSiteTag, this);
}

uint32_t SiteBook::Export(int peer, const CallSite& call) {
  const auto [entry, is_new] =
      exported_.try_emplace({peer, call.return_address, call.function}, exported_.size() + 1);
  if (is_new) {
    const Site site = memchecker::SiteOf(call);
    const std::string text = site.call + site.code.module;
    const Definition definition{site.code.offset, entry->second,
                                static_cast<uint32_t>(site.call.size()),
                                job_.first_number() + job_.rank()};
    network_.endpoint(peer).Send(kSiteTag, sizeof definition + text.size(), [&](std::byte* to) {
      CopyBytes(btl::WriteHeader(to, definition), std::as_bytes(std::span(text)));
    });
  }
  return entry->second;
}

Site SiteBook::Lookup(int peer, uint32_t id) const {
  const auto found = imported_.find({peer, id});
  return found == imported_.end() ? Site{peer, "", {}} : found->second;
}

void SiteBook::OnFragment(int source, btl::Tag /*tag*/, ConstBytes fragment) {
  btl::Reader reader(fragment);
  const auto definition = reader.Read<Definition>();
  const std::string call = Text(reader.Take(definition.call_size));
  imported_[{source, definition.id}] = {static_cast<int>(definition.number - job_.first_number()),
                                        call,
                                        {Text(reader.rest()), definition.offset}};
}

}  // namespace limpid::mpi::check
