#include "osc/frag/decoding.h"

#include "osc/target_lock.h"

namespace limpid::osc {
namespace {

using Headers = btl::Recorder::Headers;

const char* NameOf(const Effect& effect) {
  if (effect.kind == Effect::Kind::kPut) return "put";
  if (effect.kind == Effect::Kind::kGet) return "get";
  if (effect.kind == Effect::Kind::kCompareAndSwap) return "swap";
  return effect.fetches != 0 ? "fetch" : "accumulate";
}

// The epoch of the first access, and then each run of records of one kind.
void DecodeRecords(btl::Reader& reader, Headers& headers) {
  ShortText<100> list;
  std::string_view last;
  int64_t repeats = 0;
  const auto end_run = [&] {
    if (repeats <= 1) return;
    list.Add("*");
    list.Add(repeats);
  };
  bool has_access = false;
  while (!reader.empty()) {
    constexpr std::array kNames{"", "type", "forget", "flush", "lock", "insist", "unlock", "note"};
    const auto record = reader.Read<wire::Record>();
    if (static_cast<size_t>(record) >= kNames.size()) Fail("an unknown record");
    std::string_view name = kNames[static_cast<size_t>(record)];
    if (record == wire::Record::kTypePart) reader.Take(reader.Read<wire::TypePart>().size);
    if (record == wire::Record::kLock) reader.Read<LockType>();
    if (record == wire::Record::kNote) reader.Take(reader.Read<uint16_t>());
    if (record == wire::Record::kAccess) {
      const auto access = reader.Read<wire::Access>();
      const auto annotation = reader.Read<Annotation>();
      reader.Take(access.effect.OperandSize(access.size));
      if (!std::exchange(has_access, true)) headers.AddField("epoch", int64_t{annotation.epoch});
      name = NameOf(access.effect);
    }
    if (name != last) {
      end_run();
      list.Add(repeats == 0 ? "" : ",");
      list.Add(last = name);
      repeats = 0;
    }
    ++repeats;
  }
  end_run();
  headers.AddField("records", list.view());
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
  headers.AddField("window", int64_t{header.name.serial});
  if (header.name.leader == 0) return;
  headers.Add("@");
  headers.Add(int64_t{header.name.leader});
}

void AddAccess(const wire::Access& access, const Annotation& annotation, Headers& headers) {
  headers.AddField("epoch", int64_t{annotation.epoch});
  headers.AddField("access", NameOf(access.effect));
  headers.AddField("at", static_cast<int64_t>(access.displacement));
  headers.AddField("bytes", int64_t{access.size});
  if (access.offset != 0) headers.AddField("offset", access.offset);
}

}  // namespace limpid::osc
