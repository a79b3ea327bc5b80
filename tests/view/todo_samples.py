from support import day


def notebook_text():
    return f"""\
{day(-20)} 07:40  # House
  - [ ] pay the window cleaner, due {day(-3)}
  - [ ] put the bins out {day(1)} every week
  - [ ] service the boiler {day(60)}
  - [x] order oil
{day(-9)} 12:15  Dentist {day(0)} at 15:30
{day(-8)} 09:00  - [ ] ring Ida
{day(-2)} 18:00  # Shopping
  - [ ] milk
  - [ ] eggs
  - [ ] milk
""".encode()


def a_list(title, todos):
    return "".join([f"{day(-1)} 09:00  # {title}\n", *(f"  - [ ] {t}\n" for t in todos)]).encode()
