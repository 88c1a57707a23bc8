#include "ui/train/settings_form.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/theme.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QStandardItemModel>
#include <QToolButton>

namespace headroom::ui {

SettingsForm::SettingsForm(QWidget* parent) : QWidget(parent)
{
    auto* basic = new QFormLayout;
    auto* advancedPart = new QWidget;
    auto* advanced = new QFormLayout(advancedPart);
    advanced->setContentsMargins({});
    std::string group;
    for (const Option& option : optionTable()) {
        if (option.advanced && std::exchange(group, option.group) != option.group)
            advanced->addRow(headingLabel(toQString(group), 1));
        addField(option, option.advanced ? advanced : basic);
    }

    auto* reveal = new QCheckBox(tr("Show advanced settings"));
    connect(reveal, &QCheckBox::toggled, advancedPart, &QWidget::setVisible);
    advancedPart->hide();

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 8, 8, 8);
    column->addLayout(basic);
    column->addSpacing(6);
    column->addWidget(reveal);
    column->addWidget(advancedPart);
    column->addStretch();

    connect(this, &SettingsForm::changed, this, &SettingsForm::validate);
    connect(findChild<QComboBox*>("model"), &QComboBox::currentTextChanged, this,
            [this](const QString& model) {
                for (const CatalogueEntry& entry : listedModels()) {
                    if (toQString(entry.name) == model && !entry.offers(TaskKind::Boxes))
                        setValue("task", toQString(nameOf(entry.tasks.front())));
                }
            });
    setSettings({});
}

SettingsForm::Editor SettingsForm::makeEditor(const Option& option)
{
    if (!option.choices.empty())
        return makeChoice(option);
    if (option.isSwitch()) {
        auto* box = new QCheckBox;
        connect(box, &QCheckBox::toggled, this, &SettingsForm::changed);
        return {box, [box] { return QString(box->isChecked() ? "on" : "off"); },
                [box](const QString& text) { box->setChecked(text == "on"); }};
    }
    auto* edit = new QLineEdit;
    connect(edit, &QLineEdit::textChanged, this, &SettingsForm::changed);
    return {edit, [edit] { return edit->text(); },
            [edit](const QString& text) { edit->setText(text); }};
}

SettingsForm::Editor SettingsForm::makeChoice(const Option& option)
{
    auto* box = new QComboBox;
    for (const std::string& choice : option.choices)
        box->addItem(toQString(choice));
    box->setEditable(option.acceptsFile || !option.otherValues.empty());
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(box, &QComboBox::currentTextChanged, this, &SettingsForm::changed);
    return {box, [box] { return box->currentText(); },
            [box](const QString& text) { box->setCurrentText(text); }};
}

void SettingsForm::addField(const Option& option, QFormLayout* form)
{
    const Editor editor = makeEditor(option);
    editor.widget->setObjectName(toQString(option.key));
    editor.widget->setAccessibleName(toQString(option.label));
    editor.widget->setToolTip("<p>" + toQString(option.help).toHtmlEscaped() + "</p>");

    auto* row = new QHBoxLayout;
    row->addWidget(editor.widget, 1);
    if (!option.unit.empty())
        row->addWidget(quietLabel(toQString(option.unit)));
    const auto addButton = [&](const char* name, const QString& text, auto slot) {
        auto* button = new QToolButton;
        button->setObjectName(name);
        button->setText(text);
        connect(button, &QToolButton::clicked, this, slot);
        row->addWidget(button);
    };
    if (option.acceptsFile)
        addButton("chooseWeights", tr("File…"), &SettingsForm::chooseWeightsFile);
    if (option.key == "model")
        addButton("compareModels", tr("Compare…"), &SettingsForm::modelsWanted);
    form->addRow(toQString(option.label), row);

    QLabel* complaint = plainLabel(tr("Enter %1.").arg(toQString(option.accepted())));
    complaint->setWordWrap(true);
    complaint->setStyleSheet("color: " + errorColour().name());
    form->addRow(complaint);
    m_fields.push_back({&option, editor, form, complaint});
}

void SettingsForm::setSettings(const Settings& settings)
{
    QSignalBlocker quiet(this);
    for (const Field& field : m_fields)
        field.editor.write(toQString(field.option->get(settings)));
    quiet.unblock();
    emit changed();
}

void SettingsForm::setValue(std::string_view key, const QString& text)
{
    std::ranges::find(m_fields, &optionNamed(key), &Field::option)->editor.write(text);
}

void SettingsForm::offerChoice(std::string_view key, const QString& choice, bool offered)
{
    const auto* box = findChild<QComboBox*>(key);
    qobject_cast<QStandardItemModel*>(box->model())
        ->item(box->findText(choice))
        ->setEnabled(offered);
}

std::optional<Settings> SettingsForm::settings() const
{
    Settings settings;
    for (const Field& field : m_fields) {
        if (!field.option->trySet(settings, field.editor.read().toStdString()))
            return std::nullopt;
    }
    return settings;
}

void SettingsForm::chooseWeightsFile()
{
    const QString file =
        QFileDialog::getOpenFileName(this, tr("Choose weights"), {}, tr("Weights (*.safetensors)"));
    if (!file.isEmpty())
        setValue("weights", file);
}

void SettingsForm::validate()
{
    Settings scratch;
    for (const Field& field : m_fields)
        field.form->setRowVisible(
            field.complaint, !field.option->trySet(scratch, field.editor.read().toStdString()));
}

} // namespace headroom::ui

#include "moc_settings_form.cpp"
