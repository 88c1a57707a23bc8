#include "ui/dataset/bands_field.h"

#include <QRegularExpressionValidator>

namespace headroom::ui {

QValidator* bandsValidator(QObject* parent)
{
    const QString band = "([1-9][0-9]?|[1-4][0-9]{2}|50[0-9]|51[0-2])";
    static_assert(mostBands == 512);
    return new QRegularExpressionValidator(
        QRegularExpression(QString("|%1|%1([, ] ?%1){2}").arg(band)), parent);
}

QString textOf(const std::optional<Bands>& bands)
{
    return bands ? QString("%1,%2,%3").arg((*bands)[0]).arg((*bands)[1]).arg((*bands)[2])
                 : QString();
}

std::optional<Bands> bandsIn(const QString& text)
{
    return text.isEmpty() ? std::nullopt : std::optional(parseBands(text.toStdString()));
}

} // namespace headroom::ui
