#pragma once

#include "engine/dataset/dataset.h"

#include <QColor>
#include <QIcon>
#include <QString>

class QLabel;

namespace headroom::ui {

enum class Theme { System, Light, Dark };

/// Sets the application's style, palette and icon.
void applyTheme(Theme theme = Theme::System);

QColor accentColour();
QColor errorColour();
/// The same colour as on the images that `headroom predict` draws.
QColor colourOfLabel(int label);
/// The user's choice, else one that the class keeps whatever happens to the others.
QColor colourOf(const ObjectClass& objectClass);
/// A small square of that colour.
QIcon swatchOf(const QColor& colour);
/// For thin lines, on a light or a dark ground.
QColor colourOfSeries(int index);

/// A label that never takes its text for markup, which names from a user's files might look like.
QLabel* plainLabel(const QString& text = {});
QLabel* headingLabel(const QString& text, double scale);
QLabel* quietLabel(const QString& text = {});

} // namespace headroom::ui
