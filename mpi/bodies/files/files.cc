#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/api/call.h"
#include "mpi/api/io.h"
#include "mpi/bodies/datatypes/stored_types.h"
#include "mpi/coll/internal.h"
#include "mpi/io/file.h"
#include "mpi/object/user_strings.h"

namespace limpid::api {

using namespace mpi;
using io::Representation;

namespace {

ErrorScope& ScopeOf(MPI_File handle) {
  handle = arg::Value(handle, "file");
  return *File::ErrorScopeOf(handle == MPI_FILE_NULL ? nullptr : &Resolve<File>(handle, "file"));
}

// Collective.
void RequireSame(File& file, Count value, const char* name) {
  if (std::ranges::count(coll::Share(file.comm(), value), value) != file.comm().size())
    RaiseArgument(MPI_ERR_NOT_SAME, name, "differs between the ranks");
}

void RequireRandomAccess(const File& file) {
  if (file.Has(MPI_MODE_SEQUENTIAL))
    Raise(MPI_ERR_UNSUPPORTED_OPERATION, file.Describe(), " is sequential");
}

void RequireNoSplitAccess(const File& file) {
  if (file.split_access)
    Raise(MPI_ERR_IO, "MPI_File_", file.split_kind, "_begin has not been ended");
}

void ChangeSize(File& file, MPI_Offset size, void (io::Storage::*change)(Count)) {
  arg::NotNegative(size, "size", MPI_ERR_ARG);
  RequireRandomAccess(file);
  if (file.Has(MPI_MODE_RDONLY))
    Raise(MPI_ERR_READ_ONLY, file.Describe(), " was opened with MPI_MODE_RDONLY");
  RequireSame(file, size, "size");
  coll::AtRoot(file.comm(), 0, [&] { (file.storage.*change)(size); });
}

Count Sought(const File& file, Count current, MPI_Offset offset, int whence) {
  if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR && whence != MPI_SEEK_END)
    RaiseArgument(MPI_ERR_ARG, "whence", "is none of MPI_SEEK_SET, MPI_SEEK_CUR and MPI_SEEK_END");
  if (whence == MPI_SEEK_CUR) offset = CheckedSum(offset, current);
  if (whence == MPI_SEEK_END)
    offset = CheckedSum(offset, file.view.FirstOffsetFrom(file.storage.Size()));
  if (offset < 0) RaiseArgument(MPI_ERR_ARG, "offset", "leads to the negative position ", offset);
  return offset;
}

Representation::Conversion Adapted(ConversionFunction function, void* extra_state) {
  if (!function.with_int && !function.with_count) return {};
  return [=](const Buffer& user, Count elements, void* stored) {
    if (!function.with_count && elements > INT_MAX)
      Raise(MPI_ERR_CONVERSION, elements, " elements need a function from MPI_Register_datarep_c");
    void* data = PointerTo(user.address());
    MPI_Datatype type = HandleOf(user.type());
    return function.with_count
               ? function.with_count(data, type, elements, stored, 0, extra_state)
               : function.with_int(data, type, static_cast<int>(elements), stored, 0, extra_state);
  };
}

}  // namespace

void File_open(Communicator& comm, std::string_view filename, int amode, const Info& info,
               MPI_File& fh) {
  fh = Publish(*Make<File>(comm, filename, amode, info));
}

void File_close(MPI_File& fh) {
  const Ref file(&Resolve<File>(fh, "fh"));
  RequireNoSplitAccess(*file);
  Withdraw(*file, fh);
  try {
    file->Close();
  } catch (const Error& error) {
    throw error.On(file.get());
  }
}

void File_delete(std::string_view filename, const Info& /*info*/) {
  io::Storage::Delete(File::PathOf(filename));
}

void File_set_size(File& fh, MPI_Offset size) { ChangeSize(fh, size, &io::Storage::Resize); }

void File_preallocate(File& fh, MPI_Offset size) { ChangeSize(fh, size, &io::Storage::Reserve); }

void File_get_size(File& fh, MPI_Offset& size) { size = fh.storage.Size(); }

void File_get_group(File& fh, MPI_Group& group) { group = Publish(fh.comm().group()); }

void File_get_amode(File& fh, int& amode) { amode = fh.mode(); }

void File_set_info(File& fh, const Info& info) { fh.AdoptHints(info); }

void File_get_info(File& fh, MPI_Info& info_used) { info_used = Publish(*Make<Info>(fh.hints)); }

void File_set_view(File& fh, MPI_Offset disp, Datatype& etype, Datatype& filetype,
                   std::string_view datarep, const Info& info) {
  if (fh.Has(MPI_MODE_SEQUENTIAL)) {
    coll::Synchronize(fh.comm());
    if (disp == MPI_DISPLACEMENT_CURRENT)
      disp = fh.view.ByteOffsetOf(fh.shared_pointer.FetchAndAdd(0));
  }
  std::unique_ptr<io::View> view;
  coll::AllOrNone(fh.comm(), [&] {
    RequireNoSplitAccess(fh);
    const Representation& representation = Representation::Named(datarep);
    view = std::make_unique<io::View>(
        arg::NotNegative(disp, "disp", MPI_ERR_ARG), arg::CommittedType(etype, "etype"),
        arg::CommittedType(filetype, "filetype"), representation,
        *StoredType(filetype, representation), !fh.Has(MPI_MODE_RDONLY));
  });
  coll::AtRoot(fh.comm(), 0, [&] { fh.shared_pointer.Set(0); });
  fh.view = *view;
  fh.has_view_with_gaps = std::ranges::max(coll::Share(fh.comm(), int{view->has_gaps()})) != 0;
  fh.pointer = 0;
  fh.AdoptHints(info);
}

void File_get_view(File& fh, MPI_Offset& disp, MPI_Datatype& etype, MPI_Datatype& filetype,
                   char* datarep) {
  const auto give = [](Datatype& type) {
    return type.is_elementary() ? HandleOf(type) : Publish(type);
  };
  disp = fh.view.displacement();
  etype = give(fh.view.etype());
  filetype = give(fh.view.filetype());
  ReturnString(fh.view.representation().name(), datarep, MPI_MAX_DATAREP_STRING);
}

void File_get_type_extent(File& fh, Datatype& datatype, IntegerOut extent) {
  extent.Set(StoredType(datatype, fh.view.representation())->extent());
}

void File_seek(File& fh, MPI_Offset offset, int whence) {
  RequireRandomAccess(fh);
  fh.pointer = Sought(fh, fh.pointer, offset, whence);
}

void File_seek_shared(File& fh, MPI_Offset offset, int whence) {
  RequireRandomAccess(fh);
  RequireSame(fh, offset, "offset");
  coll::AtRoot(fh.comm(), 0, [&] {
    fh.shared_pointer.Set(Sought(fh, fh.shared_pointer.FetchAndAdd(0), offset, whence));
  });
}

void File_get_position(File& fh, MPI_Offset& offset) {
  RequireRandomAccess(fh);
  offset = fh.pointer;
}

void File_get_position_shared(File& fh, MPI_Offset& offset) {
  offset = fh.shared_pointer.FetchAndAdd(0);
}

void File_get_byte_offset(File& fh, MPI_Offset offset, MPI_Offset& disp) {
  disp = fh.view.ByteOffsetOf(arg::NotNegative(offset, "offset", MPI_ERR_ARG));
}

void File_set_atomicity(File& fh, int flag) {
  RequireSame(fh, flag != 0 ? 1 : 0, "flag");
  fh.is_atomic = flag != 0;
}

void File_get_atomicity(File& fh, int& flag) { flag = fh.is_atomic; }

void File_sync(File& fh) {
  RequireNoSplitAccess(fh);
  events::file_synchronizing(fh);
  coll::AllOrNone(fh.comm(), [&] { fh.storage.Sync(); });
}

void Register_datarep(std::string_view datarep, ConversionFunction read_conversion_fn,
                      ConversionFunction write_conversion_fn,
                      MPI_Datarep_extent_function* dtype_file_extent_fn, void* extra_state) {
  const auto extent =
      [=, function = UserCallback(&arg::Out(dtype_file_extent_fn, "dtype_file_extent_fn"))](
          const Datatype& basic) {
        MPI_Aint size = 0;
        const int code = function(HandleOf(basic), &size, extra_state);
        if (code != MPI_SUCCESS || size <= 0)
          Raise(MPI_ERR_CONVERSION, "the extent function gave no size for ", basic.Describe());
        return size;
      };
  Representation::Register(datarep, Adapted(read_conversion_fn, extra_state),
                           Adapted(write_conversion_fn, extra_state), extent);
}

void File_create_errhandler(MPI_File_errhandler_function* file_errhandler_fn,
                            MPI_Errhandler& errhandler) {
  errhandler = Publish(
      *Make<ErrorHandler>(ObjectKind::kFile, &arg::Out(file_errhandler_fn, "file_errhandler_fn")));
}

void File_set_errhandler(MPI_File file, ErrorHandler& errhandler) {
  ScopeOf(file).set_error_handler(errhandler);
}

void File_get_errhandler(MPI_File file, MPI_Errhandler& errhandler) {
  errhandler = Publish(ScopeOf(file).error_handler());
}

void File_call_errhandler(MPI_File fh, int errorcode) {
  HandleError(&ScopeOf(fh), {errorcode, "the program raised an error"});
}

}  // namespace limpid::api
