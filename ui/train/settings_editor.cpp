#include "ui/train/settings_editor.h"

#include "engine/core/qt_strings.h"
#include "engine/options/config_file.h"
#include "ui/train/settings_form.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/engine_text.h"

#include <QMenu>
#include <QPlainTextEdit>
#include <QScopedValueRollback>
#include <QScrollArea>
#include <QTabWidget>

namespace headroom::ui {

SettingsEditor::SettingsEditor(QWidget* parent)
    : QWidget(parent),
      m_form(new SettingsForm),
      m_yaml(new QPlainTextEdit),
      m_complaint(plainLabel())
{
    auto* scroller = new QScrollArea;
    scroller->setWidget(m_form);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_yaml->setObjectName("yaml");
    m_yaml->setAccessibleName(tr("Settings as YAML"));
    m_yaml->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_yaml->setTabChangesFocus(true);
    m_complaint->setWordWrap(true);
    m_complaint->setStyleSheet("color: " + errorColour().name());

    auto* tabs = new QTabWidget;
    tabs->addTab(scroller, tr("Form"));
    tabs->addTab(widgetWith(column({m_yaml, m_complaint}), 4), tr("YAML"));
    setLayout(column({row({{headingLabel(tr("Settings"), 1.1), 1}, makePresets()}), tabs}));

    connect(m_form, &SettingsForm::changed, this, &SettingsEditor::writeYaml);
    connect(m_yaml, &QPlainTextEdit::textChanged, this, &SettingsEditor::readYaml);
    writeYaml();
}

QWidget* SettingsEditor::makePresets()
{
    const QList<std::pair<QString, Settings>> presets{
        {tr("&Quick look: 320 px, 15 epochs"), {.size = 320, .epochs = 15}},
        {tr("&Balanced: the defaults"), {}},
        {tr("&Accurate: 100 epochs"), {.epochs = 100}},
        {tr("&Small objects: tiles of 320 px"), {.tile = 320, .epochs = 5}},
        {tr("&No download: fcos-nano"), {.model = "fcos-nano", .size = 320}}};
    auto* menu = new QMenu(this);
    for (const auto& [text, preset] : presets)
        menu->addAction(text, this, [this, chosen = preset]() mutable {
            chosen.task = m_form->settings().value_or(Settings()).task;
            m_form->setSettings(chosen);
        });
    auto* opener = new QPushButton(tr("Presets"));
    opener->setMenu(menu);
    return opener;
}

std::optional<Settings> SettingsEditor::settings() const
{
    return m_complaint->text().isEmpty() ? m_form->settings() : std::nullopt;
}

void SettingsEditor::change(const Overrides& overrides)
{
    for (const auto& [key, value] : overrides)
        m_form->setValue(key, toQString(value));
}

void SettingsEditor::readYaml()
{
    if (m_isCopying)
        return;
    try {
        const QScopedValueRollback guard(m_isCopying, true);
        m_form->setSettings(parseConfig(m_yaml->toPlainText().toStdString()));
        m_complaint->clear();
    } catch (const Error& error) {
        m_complaint->setText(engineText(error));
    }
    m_complaint->setVisible(!m_complaint->text().isEmpty());
    emit changed();
}

void SettingsEditor::writeYaml()
{
    if (m_isCopying)
        return;
    if (const std::optional<Settings> valid = m_form->settings()) {
        const QScopedValueRollback guard(m_isCopying, true);
        m_yaml->setPlainText(toQString(toYaml(*valid)));
        m_complaint->clear();
        m_complaint->hide();
    }
    emit changed();
}

} // namespace headroom::ui

#include "moc_settings_editor.cpp"
