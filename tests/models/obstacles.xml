<!-- Free bodies on a tilted plane and on the world's own solids. -->
<mujoco model="obstacles">
  <default><geom solref="0.005 1" solimp="0.99 0.999 0.001"/></default>
  <option cone="elliptic" impratio="10"/>
  <worldbody>
    <frame euler="0 10 0">
      <geom type="plane" size="0 0 1" friction="0.5"/>
      <body name="holds" pos="0 0 0.05"><freejoint/><geom type="box" size="0.2 0.2 0.05" friction="0.1"/></body>
      <body name="rolls" pos="0 1 0.1"><freejoint/><geom size="0.1"/></body>
    </frame>
    <geom name="table" type="box" pos="0 -2 0.5" size="0.5 0.5 0.05"/>
    <body name="lands" pos="0 -2 0.7"><freejoint/><geom type="capsule" size="0.05 0.2" euler="90 0 0"/></body>
    <body name="ghost" pos="0.3 -2 0.7"><freejoint/><geom type="box" size="0.1 0.1 0.05" contype="2" conaffinity="2"/></body>
    <body name="shelf" pos="0.3 -2 0.3"><geom type="box" size="0.3 0.3 0.02" conaffinity="3"/></body>
  </worldbody>
  <contact><exclude body1="lands" body2="shelf"/></contact>
</mujoco>
