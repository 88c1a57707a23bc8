#include "engine/commands/machine/cuda_archive.h"

#include "engine/core/qt_strings.h"
#include "engine/core/version.h"
#include "engine/formats/archive.h"
#include "engine/jobs/worker_process.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"

#include <QTemporaryDir>

namespace headroom {

Path addCudaArchive(const Path& archive, const Monitor& monitor)
{
    requireFile(archive);
    Path folder = cudaFolder();
    const QTemporaryDir aside(pathToQString(folder) + "-XXXXXX");
    if (!aside.isValid())
        throw failure("cannot write into this installation", folder.parent_path());
    if (const std::vector<Problem> problems = unpackZip(archive, toPath(aside.path()), {}, monitor);
        !problems.empty())
        throw badInput(problems.front().message, archive, "download it again");

    const Path unpacked = toPath(aside.path()) / folder.filename();
    const Path worker = unpacked / "bin" / programName("headroom-worker");
    if (!fs::is_regular_file(worker))
        throw badInput(std::string("this is not the CUDA archive of Headroom ") + productVersion() +
                           " for this system",
                       archive);
    fs::permissions(worker, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
    if (fs::exists(folder))
        replaceFile(folder, toPath(aside.filePath("replaced")));
    replaceFile(unpacked, folder);
    return folder;
}

} // namespace headroom
