#pragma once

#include "engine/dataset/pixel_mapping.h"

#include <QString>

class QObject;
class QValidator;

// A choice of bands as the text of a field, in which nothing stands for the files' own first three.
namespace headroom::ui {

QValidator* bandsValidator(QObject* parent);
QString textOf(const std::optional<Bands>& bands);
/// For a text that the validator accepts.
std::optional<Bands> bandsIn(const QString& text);

} // namespace headroom::ui
