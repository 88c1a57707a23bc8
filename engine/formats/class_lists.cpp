#include "engine/formats/class_lists.h"

#include "engine/formats/label_format.h"
#include "engine/text/text.h"

namespace headroom {

std::vector<ClassList> classListsBeside(const ImportSource& source,
                                        const std::function<bool(const std::string&)>& isUsed)
{
    for (const Path& folder : {source.root(), source.root().parent_path()}) {
        for (const std::string_view name : std::array<std::string_view, 4>{
                 classListName, "labels.txt", "classes.txt", "predefined_classes.txt"}) {
            const Path file = folder / name;
            if (std::error_code ignored; !fs::is_regular_file(file, ignored))
                continue;
            const bool isOwn = folder == source.root() && name == classListName;
            std::vector<std::string> names =
                split(isOwn ? source.text(file) : peekText(file), "\n");
            std::erase(names, "_background_");
            std::erase(names, "__ignore__");
            if (!isOwn && std::ranges::none_of(names, isUsed))
                continue;
            ClassList list{file};
            for (std::string& one : names)
                list.classes.push_back({.name = std::move(one)});
            return {list};
        }
    }
    return {};
}

} // namespace headroom
