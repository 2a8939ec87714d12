"""One table in many of the ways that people type it."""

import re

import pytest

from phonolearn.errors import InputError
from phonolearn.io.reading import read

CLEAN = """\
input,overt,frequency,NoCoda,Max
pát,pá,1,0,1
pát,pát,0,1,0
nan,NA,1,0,2
nan,1e3,0,1,0
"""


def heard(dataset):
    return [word[:3] for word in dataset.observations]


def errors(*sources, **options):
    with pytest.raises(InputError) as caught:
        read(*sources, **options)
    return [(problem.kind, problem.where.line) for problem in caught.value.problems]


TYPED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(";1;", ";1,0;"),
    "decomposed": CLEAN.replace("á", "a\u0301", 2),
    "padded": CLEAN.replace(",", " ,\xa0"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "title": "My tableaux, second try\n\n" + CLEAN.replace("input,overt", "INPUT,Overt"),
    "curly quotes": CLEAN.replace("pá,", "“pá”,"),
    "comment and repeated heading": CLEAN.replace("nan,NA", f"# more\n{CLEAN[:32]}\nnan,NA"),
    "asterisks": "UR,SR,Winner,NoCoda,Max\npát,pá,☞,,*\n,pát,,*!\n,,,,\nnan,NA,1,,**\n ,1e3,,*!,,",
    "hand on the form": "input,output,NoCoda,Max\npát,☞ pá,,1\n,pát,1\nnan,->NA,,2\n,1e3,1",
    "column of hands": "input,,output,NoCoda,Max\npát,☞,pá,,1\n,,pát,1\nnan,☞,NA,,2\n,,1e3,1",
    "R": '"","input","overt","freq","NoCoda","Max"\n"1","pát","pá","1","","1"\n'
    '"2","pát","pát","","1",""\n"3","nan","NA","1","","2"\n"4","nan","1e3","","1",""',
    "R with tabs": re.sub(r"(?m)^(\w+),(\w+)", r'"\1","\2"', CLEAN).replace(",", "\t"),
    "remarks": CLEAN.replace("Max", "Max,source").replace("0,1\n", "0,1,field notes\n"),
    "by position": CLEAN.replace("input,overt,frequency", "stem,form,times"),
    "OTSoft": "\t\t\tNoCoda\tMax\n\t\t\tNC\tM\n" + CLEAN[33:].replace(",", "\t"),
    "OTSoft, one heading": "\t\t\tNoCoda\tMax\n" + CLEAN[33:].replace(",", "\t"),
    "OT-Help": f",,,NoCoda,Max\n{CLEAN[33:]}[end of tableaux]\n[minimal weight],1",
    "OTWorkplace": "Lg,VT.#\nCand#,input,output,opt,1:NoCoda,2:Max\n1.1,pát,pá,1,,1\n"
    "1.2,,pát,,1\n2.1,nan,NA,1,,2\n2.2,,1e3,,1",
    "hgR": CLEAN.replace("overt,frequency", "output,probability").replace("á", "&aacute;"),
    "Prickett": "UR,SR,p,HR,NoCoda,Max\npát\n,pá,1\n,,,(pá),0,1\n,pát,0\n,,,(pát),1,0\n"
    "nan\n,NA,1\n,,,(NA),0,2\n,1e3,0\n,,,(1e3),1,0",
}
