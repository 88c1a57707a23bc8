#include "ui/widgets/theme.h"

#include "engine/imaging/class_colours.h"

#include <QApplication>
#include <QIcon>
#include <QLabel>
#include <QStyleHints>

namespace headroom::ui {

namespace {

QPalette paletteOf(bool dark)
{
    const auto either = [dark](QRgb light, QRgb other) { return QColor(dark ? other : light); };
    QPalette palette(either(0xF0F1F3, 0x2E3136), either(0xF4F5F7, 0x2B2D31));
    for (const QPalette::ColorRole role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, either(0x1D2025, 0xE6E8EB));
        palette.setColor(QPalette::Disabled, role, either(0x92969D, 0x80848C));
    }
    palette.setColor(QPalette::PlaceholderText, either(0x646A73, 0xA3A8B0));
    palette.setColor(QPalette::Disabled, QPalette::Light,
                     Qt::transparent); // Or disabled text is etched.
    palette.setColor(QPalette::Base, either(0xFFFFFF, 0x1F2124));
    palette.setColor(QPalette::AlternateBase, either(0xF4F5F7, 0x26282C));
    palette.setColor(QPalette::ToolTipBase, palette.color(QPalette::Base));
    palette.setColor(QPalette::Accent, accentColour());
    palette.setColor(QPalette::Highlight, accentColour());
    palette.setColor(QPalette::HighlightedText, Qt::white);
    return palette;
}

} // namespace

void applyTheme(Theme theme)
{
    QApplication::setStyle("Fusion");
    QApplication::setWindowIcon(QIcon(":/icons/headroom.svg"));
    // This also turns the title bar and the system's dialogs, where the system allows it.
    QStyleHints* hints = QApplication::styleHints();
    hints->setColorScheme(theme == Theme::System ? Qt::ColorScheme::Unknown
                          : theme == Theme::Dark ? Qt::ColorScheme::Dark
                                                 : Qt::ColorScheme::Light);
    QApplication::setPalette(
        paletteOf(theme == Theme::Dark ||
                  (theme == Theme::System && hints->colorScheme() == Qt::ColorScheme::Dark)));
}

QColor accentColour()
{
    return {0x00, 0x72, 0xB2};
}

QColor errorColour()
{
    return {0xD5, 0x3E, 0x00};
}

QColor colourOfLabel(int label)
{
    return QColor::fromRgb(classColour(label));
}

QColor colourOf(const ObjectClass& objectClass)
{
    return QColor::fromRgb(
        objectClass.colour.value_or(classColour(static_cast<int>(objectClass.id - 1))));
}

QIcon swatchOf(const QColor& colour)
{
    QPixmap swatch(12, 12);
    swatch.fill(colour);
    QIcon icon(swatch);
    icon.addPixmap(swatch, QIcon::Selected);
    return icon;
}

QColor colourOfSeries(int index)
{
    // Okabe and Ito's, with one blue between their two, and grey for their yellow.
    constexpr std::array<QRgb, 6> palette{0x2F8FCB, 0xE69F00, 0x009E73,
                                          0xCC79A7, 0xD55E00, 0x8A8F98};
    return palette.at(static_cast<std::size_t>(index) % palette.size());
}

QLabel* plainLabel(const QString& text)
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    return label;
}

QLabel* headingLabel(const QString& text, double scale)
{
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setWeight(QFont::DemiBold);
    label->setFont(font);
    return label;
}

QLabel* quietLabel(const QString& text)
{
    QLabel* label = plainLabel(text);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

} // namespace headroom::ui
