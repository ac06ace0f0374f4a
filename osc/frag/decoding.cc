#include "osc/frag/decoding.h"

#include <array>
#include <optional>

#include "osc/target_lock.h"

namespace limpid::osc {
namespace {

using Headers = btl::Recorder::Headers;

std::string_view NameOf(const Effect& effect) {
  static constexpr std::array<std::string_view, 5> kNames{"put", "get", "accumulate", "swap",
                                                          "fetch"};
  const bool is_fetch = effect.kind == Effect::Kind::kAccumulate && effect.fetches != 0;
  return kNames[is_fetch ? kNames.size() - 1 : static_cast<size_t>(effect.kind) % 4];
}

struct Decoded {
  std::string_view name;
  std::optional<uint32_t> epoch = {};  // Of an access.
};

[[gnu::always_inline]] inline Decoded DecodeRecord(btl::Reader& reader) {
  static constexpr std::array<std::string_view, 8> kNames{"",     "type",   "forget", "flush",
                                                          "lock", "insist", "unlock", "note"};
  const auto record = reader.Read<wire::Record>();
  if (record == wire::Record::kAccess) {
    const auto access = reader.Read<wire::Access>();
    const auto annotation = reader.Read<Annotation>();
    reader.Take(access.effect.OperandSize(access.size));
    return {NameOf(access.effect), annotation.epoch};
  }
  if (static_cast<size_t>(record) >= kNames.size()) Fail("an unknown record");
  if (record == wire::Record::kTypePart) reader.Take(reader.Read<wire::TypePart>().size);
  if (record == wire::Record::kLock) reader.Read<LockType>();
  if (record == wire::Record::kNote) reader.Take(reader.Read<uint16_t>());
  return {kNames[static_cast<size_t>(record)]};
}

// The epoch of the first access, and then each run of records of one kind.
void DecodeRecords(btl::Reader reader, Headers& headers) {
  for (btl::Reader ahead = reader; !ahead.empty();) {
    if (const std::optional<uint32_t> epoch = DecodeRecord(ahead).epoch) {
      headers.Add(" epoch=", *epoch);
      break;
    }
  }
  headers.Add(" records=");
  const char* last = nullptr;
  int64_t repeats = 0;
  for (; !reader.empty(); ++repeats) {
    const std::string_view name = DecodeRecord(reader).name;
    if (name.data() == last) continue;
    if (repeats > 1) headers.Add("*", repeats);
    if (std::exchange(repeats, 0) != 0) headers.Add(",");
    headers.Add(name);
    last = name.data();
  }
  if (repeats > 1) headers.Add("*", repeats);
}

void Decode(btl::Tag tag, btl::Reader& reader, Headers& headers) {
  AddWindow(reader.Read<wire::Header>(), headers);
  if (tag == btl::tags::kRecords) DecodeRecords(reader, headers);
}

}  // namespace

void NameFragments() {
  btl::Recorder::Name({{btl::tags::kRecords, "osc.records"},
                       {btl::tags::kReply, "osc.reply"},
                       {btl::tags::kRejected, "osc.rejected"},
                       {btl::tags::kGranted, "osc.granted"},
                       {btl::tags::kTargetNote, "osc.note"}},
                      Decode);
}

void AddWindow(const wire::Header& header, Headers& headers) {
  headers.Add(" window=", header.name.serial);
  if (header.name.leader != 0) headers.Add("@", header.name.leader);
}

void AddAccess(const wire::Access& access, const Annotation& annotation, Headers& headers) {
  headers.Add(" epoch=", annotation.epoch);
  headers.Add(" access=");
  headers.Add(NameOf(access.effect));
  headers.Add(" at=", static_cast<int64_t>(access.displacement));
  headers.Add(" bytes=", access.size);
  if (access.offset != 0) headers.Add(" offset=", access.offset);
}

}  // namespace limpid::osc
