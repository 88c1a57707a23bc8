#include "ui/widgets/engine_text.h"

#include "engine/core/error.h"
#include "engine/core/qt_strings.h"

#include <QRegularExpression>

namespace headroom::ui {

QString engineText(std::string_view message)
{
    static const QRegularExpression hint(R"( \((--|headroom )[a-z][^()]*\)(?=[,;:]|\.?(\s|$)))");
    return toQString(message).remove(hint);
}

QString engineText(const std::exception& exception)
{
    return engineText(Error::from(exception).what());
}

} // namespace headroom::ui
