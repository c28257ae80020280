"""The pixels of each sprite. `sprites.INKS` says what the letters mean. Most are a left half, which is mirrored."""

from ..rules.heroes import Calling
from ..rules.items import Arm, Cloth, Power

HEROES = {
    Calling.RANGER: """
        .....l
        ....lc
        ...lcc
        ..lccc
        ..cCCC
        ..cCss
        ..Csks
        ..Csks
        ...Css
        ..lccC
        .lccbb
        .sCcbb
        ..CByy
        ..Cccc
        ...bb.
        ...BB.
    """,
    Calling.MAGE: """
        .....l
        .....c
        ....lc
        ....cc
        ...lcc
        ...yyy
        lccccc
        .CCCCC
        ..wsks
        ..wsks
        ..wwsw
        .lcwww
        .sccww
        ..ccyw
        ..Cccy
        .CCCCy
    """,
    Calling.KNIGHT: """
        .....l
        .....c
        ....wm
        ...wmm
        ..wmmm
        ..mmmm
        ..mkkk
        ..Mmmk
        ...Mmk
        wmmMMM
        mmMccy
        .MMcyy
        .smccy
        ..BBBB
        ...mM.
        ...MM.
    """,
    Calling.ROGUE: """
        ...M..
        ..MMMM
        ..MMMM
        ..MDDD
        ..MDss
        ..Dsks
        ..Dsks
        ..clcc
        ...Ccc
        .MMMCc
        .MMDMC
        .sDMMM
        ..DBBy
        ..DMMM
        ...DD.
        ...BB.
    """,
}
SLIME = """
    ....lll
    ..llccc
    .lcwlcc
    .lclccc
    lcccccc
    lccwkcc
    cccwkcc
    cccccck
    Ccccccc
    CCccccc
    .CCCCCC
"""
DROPLET = """
    ..ll
    .lwc
    lccc
    ccck
    Cccc
    .CCC
"""
BAT = (
    """
        c..........
        cc.....c...
        ccc....cc..
        cCcc...cccc
        cCCccc.cycc
        .CCCCcccccc
        .C.CC.CCcwc
        .......CCCC
        .........C.
    """,
    """
        .......c...
        .......cc..
        ....cc.cccc
        ..cccccCycc
        .ccCCCCcccc
        cCCCC.CCcwc
        cCC.C..CCCC
        cC.......C.
        c..........
    """,
)
SKELETON = """
    ...www
    ..wnnn
    ..nnnn
    ..nkkn
    ..nkrn
    ..Nnnk
    ...nnn
    ...nkn
    .nn.NN
    n.Nnnn
    n...kN
    N.Nnnn
    ....kN
    ...nnn
    ...n..
    ...N..
    ..nn..
"""
CULTIST = """
    .n.....
    .n...ll
    .Nn.lcc
    ..Nlccc
    ...cckk
    ..lckkk
    ..cckyk
    ..cckkk
    ..Ccckk
    .lcCccc
    lcccCCy
    cCccccy
    nCCcccy
    ..Ccccy
    ..Ccccy
    .CCcCcy
    CCCC.CC
"""
BRUTE = """
    ...w.......
    ...n.......
    ...nn..llll
    ...Nnnlcccc
    ....NNccccc
    ......ckkcc
    ..mm..cykcc
    .wmmMMccccl
    wmmmMMcwclk
    mmMMMCcwccc
    .MMMCCCCkkk
    .lccCccCCCC
    .cccCcccccl
    .cccCCccccl
    .BBB.CCcccc
    lccc.BBBBBy
    cccc.bbbbbb
    .CC..CCCbbb
    .....ccC.bb
    .....CCC...
    ....BBBB...
"""
ASH_KING = """
    .........y....y.y
    .........yy..yy.y
    ..n......yyyyyyyy
    ..n......yoyyoyyr
    ..nn.....oooooooo
    ...nn....Nnnnnnnn
    ...Nnn...nnnnnnnn
    .m..NN...nkkkknnn
    .mm.MM...nkoyknnn
    .MmMMMM..Nkkkknnk
    ..MMmmMMC.Nnnnnkk
    .MMmmMMMCCCnnnnnn
    MMmMMMMDCcCnknknk
    MMMMMMDDCcCCkokok
    DMMMMDDCccMCnnnnn
    .DDDDDCccMmMMDDDD
    .cMMDCccMmMMMMMoo
    .cMMDCccMMMMMMoyy
    .cMMDCccDMMMMMoyw
    .cDDDCccDDMMMMMoy
    .nnnCCccCDDMMMMMo
    nnnnCcccCDDDDDDDD
    nNnNCcccCyyyyyyyr
    n.n.CcccCDMMDcccc
    .C.CCcccCDMMDcccc
    .CCCccccCDMMDCccc
    .CCcccccCDMMDCccc
    CCCccccCCDMMDCCcc
    CCCcCccC.DMMD.CCc
    CC.CC.CC.DDDD..CC
    C...C..CMMMMD...C
"""
BRAZIER = """
    m......
    mM.kkkk
    wmmmmmm
    .MMMMMM
    ..DMMyy
    ...DDDD
    .....MM
    .....DM
    ....MMM
    ..MMMDD
    .DDDDDD
"""
SCONCE = """
    mm
    DM
    .b
    .B
"""
GRAVE = """
    ..mmm
    .mmmm
    mmmmk
    mmmkk
    mmmmk
    mmmmk
    mMMMM
    MMMMM
    ccccc
"""
EMBER = """
    .rr.
    rwrr
    rrrr
    .rrr
    ..rr
    ...r
"""
ORB = """
    ..cc
    .cll
    clww
    clww
    clww
    .cll
    ..cc
"""

POTION = """
    ...bb
    ...BB
    ...wm
    ..w..
    .wrrr
    wrwrr
    mrrrr
    mrrrr
    .mrrr
    ..mmm
"""

BAGS = {
    Cloth.SATCHEL: """
        ..BBBB
        .B....
        .B....
        bbbbbb
        bnbbbb
        bbbbbb
        BBBBBy
        bbbbby
        bbbbbb
        .BBBBB
    """,
    Cloth.RUNED_POUCH: """
        ..lcl
        ...cc
        ...yy
        ..lcc
        .lccw
        lccwc
        cccwc
        ccccw
        Ccccc
        .CCCC
    """,
}
CHARMS = {
    Power.FANG: """
        .yyyy
        .yrry
        .yyyy
        ..wwn
        ..wwn
        ..wnn
        ...wn
        ...wn
        ...wn
        ....n
    """,
    Power.HOURGLASS: """
        bbbbb
        .w...
        .wyyy
        ..wyy
        ...wy
        ...wy
        ..w.y
        .w.yy
        .wyyy
        bbbbb
    """,
    Power.FEATHER: """
        ...w
        ..wl
        .wlw
        .llw
        wclw
        wlcw
        .clw
        ..cw
        ...w
        ...n
    """,
    Power.HEART: """
        .rrr..
        rwwrr.
        rwrrrr
        rrrrrr
        .rrrrr
        ..rrrr
        ...rrr
        ....rr
        .....r
    """,
    Power.PRISM: """
        ....w
        ...wl
        ..wlw
        .wllw
        wlllw
        ccccl
        .Cccl
        ..Ccl
        ...Cc
        ....C
    """,
}

# These point right, and are a top half.
WEAPONS = {
    Arm.BOW: """
        ncc.....
        n.bb....
        n..bb...
        n...b...
        n...bb..
        n....c..
        n....c..
    """,
    Arm.STAFF: """
        ..........yy..
        .........y.cl.
        Bbbbbbbbbyclwl
    """,
    Arm.AXE: """
        .....wwww.
        ......mmm.
        ......cM..
        Bbbbbbccbm
    """,
    Arm.DAGGERS: """
        ..c......
        Bbcmmmww.
    """,
}
ARROW = """
    ll.......m..
    .lnnnnnnnmww
"""
CHEVRONS = """
    cc..ll..ww...
    .cc..ll..ww..
    ..cc..ll..ww.
    ...cc..ll..ww
"""
